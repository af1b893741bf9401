#include <fmt/format.h>
#include <fmt/ranges.h>

#include "adata/runtime.hpp"
#include "adata/smf.hpp"
#include "core/text.hpp"
#include "formats/format.hpp"
#include "io/input_file.hpp"
#include "provenance/history.hpp"
#include "runtime/progress.hpp"
#include "smf/layout/experiment.hpp"
#include "smf/model/in_parallel.hpp"
#include "smf/report/figures.hpp"
#include "smf/report/page_assets.hpp"
#include "store/plain_output.hpp"

// The numbers and heatmaps are worked out here. The page's script draws those of the sample and
// reference strand in view, so that many samples cost no more than their data.
namespace adata::smf {
namespace figures {
namespace {

Json describe_history(const Dataset& dataset) {
  Json steps = Json::array();
  for (const Json& step : history_in(provenance_of(dataset))) {
    const auto text = [](const Json& object, const char* key) {
      return plain_text(member_of(object, key));
    };
    Json words = Json::array();
    for (const Json& word : member_of(step, "cli_argv")) words.push_back(plain_text(word));
    Json rows = Json::array();
    for (const Json& input : member_of(step, "inputs"))
      rows.push_back(Json::array({text(input, "role"), text(input, "path")}));
    for (const auto& setting : member_of(step, "params").items())
      rows.push_back(Json::array({setting.key(), plain_text(setting.value())}));
    steps.push_back(
        {{"step", text(step, "step")},
         {"time", text(step, "time")},
         {"tool", step.contains("adata_version") ? "adata " + text(step, "adata_version")
                                                 : "smftools " + text(step, "smftools_version")},
         {"command", words},
         {"settings", rows}});
  }
  return steps;
}

Json describe_references(const Page& page) {
  Json references = Json::array();
  for (std::size_t i = 0; i < page.experiment.groups.size(); ++i) {
    const ReadGroup& group = page.experiment.groups[i];
    references.push_back({{"name", group.name},
                          {"contig", group.contig},
                          {"begin", group.first_position + page.windows[i].begin},
                          {"end", group.first_position + page.windows[i].end},
                          {"coverage", describe_coverage(page, i)}});
  }
  add_embeddings(page, references);
  return references;
}

Json describe_panels(const Page& page, const std::vector<Json>& models, Task& task) {
  task.progress().expect(3);
  task.progress().begin_step("calls", 1);
  const BinnedLayers layers = bin_layers(page, task);
  task.progress().begin_step("features", 1);
  const std::vector<PanelFeatures> features = read_features(page, task);
  const std::vector<Json> curves = describe_autocorrelations(page);
  const std::vector<Json> repeats = describe_repeat_lengths(page);

  task.progress().begin_step("figures", 1);
  const auto describe = [&](std::size_t i) -> Json {
    const Cohort& cohort = page.panels[i].cohort;
    return {{"sample", cohort.name.sample},
            {"reference", cohort.group},
            {"reads", cohort.rows.size()},
            {"molecules", describe_molecules(page, i, layers, features[i].classes)},
            {"sizes", describe_sizes(features[i])},
            {"autocorrelation", curves[i]},
            {"repeats", repeats[i]},
            {"pairs", describe_site_pairs(page, cohort)},
            {"models", models[i]}};
  };
  Json panels = Json::array();
  in_parallel(page.panels.size(), task, describe,
              [&](Json one) { panels.push_back(std::move(one)); });
  return panels;
}

Json describe_file(const Path& input, Task& task) {
  const Dataset dataset = open({input}, task);
  layout::check_stage(dataset, "raw");
  const PreprocessedPtr experiment = layout::read_any_stage(dataset, task);
  const Page page(dataset, *experiment);
  if (page.omitted > 0) {
    task.summary().warn(
        Code::Sampled, "report",
        fmt::format("draws the {} pairs of a sample and a reference "
                    "strand with most reads, and leaves out {}",
                    with_commas(std::ssize(page.panels)), with_commas(page.omitted)));
  }
  const ModelFigures models = describe_models(page);
  const Path name = input.has_filename() ? input.filename() : input.parent_path().filename();
  return {{"file", name.string()},
          {"version", version()},
          {"modality", name_of(experiment->modality)},
          {"filtered", page.experiment.filtered},
          {"omitted", page.omitted},
          {"funnel", describe_funnel(page)},
          {"histograms", describe_histograms(page)},
          {"samples", describe_samples(page)},
          {"references", describe_references(page)},
          {"panels", describe_panels(page, models.panels, task)},
          {"learned", models.learned},
          {"history", describe_history(page.dataset)}};
}

std::string html_with(const Json& content) {
  // Without a "<", no text from a file can end the element that holds the data.
  std::string data;
  for (const char c : json_text(content)) c == '<' ? data += "\\u003c" : data += c;
  const auto assets = page_assets();
  return fmt::format(fmt::runtime(assets[0]), fmt::arg("style", assets[1]), fmt::arg("data", data),
                     fmt::arg("script", fmt::to_string(fmt::join(assets.subspan(2), "\n"))));
}

}  // namespace
}  // namespace figures

void write_report(const Path& input, const FileOutput& output, Task& task) {
  check_exists(input);
  const auto draw = [&](const ByteSink& sink) {
    sink(figures::html_with(
        within({input.string(), {}}, [&] { return figures::describe_file(input, task); })));
  };
  save_bytes(destination_of(output, input), draw, task);
}

}  // namespace adata::smf
