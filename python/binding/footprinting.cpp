#include <algorithm>

#include "adata/smf.hpp"
#include "python/binding/call.hpp"
#include "python/binding/keywords.hpp"
#include "python/binding/module.hpp"

// The commands of adata/smf.hpp.
namespace adata::python {
namespace {

smf::Stages stages_named(const std::string& name) {
  const auto* found = std::ranges::find(smf::kStageNames, name);
  require(found != smf::kStageNames.end(), "the name of a stage");
  return static_cast<smf::Stages>(found - smf::kStageNames.begin());
}

/// Settings come as the texts that their flags would have.
smf::Options take_settings(Call& call, smf::Stages stages, Keywords& keywords) {
  smf::Options options;
  for (const smf::OptionInfo& option : smf::list_options(stages)) {
    std::optional<std::string> text;
    keywords.text(option.id.c_str(), text);
    if (text) smf::set_option(options, option.id, *text);
  }
  Path config;
  keywords.path("config", config);
  if (!config.empty())
    call.run([&](Task& task) { smf::load_config(options, stages, config, task); });
  return options;
}

nb::tuple run_stage(Call& call, const std::string& name, const std::vector<Path>& inputs,
                    const Path& output, const nb::dict& given,
                    const std::vector<std::string>& argv) {
  constexpr std::array kRun{smf::run_raw, smf::run_preprocess, smf::run_spatial, smf::run_hmm};
  const smf::Stages stage = stages_named(name);
  Keywords keywords(given);
  const smf::StageRequest request{inputs, take_settings(call, stage, keywords),
                                  take_output(output, keywords), argv};
  keywords.finish();
  const auto run =
      stage == smf::Stages::Sites ? smf::run_sites : kRun.at(static_cast<std::size_t>(stage));
  return to_outcome(call.run([&](Task& task) { return run(request, task); }));
}

/// Returns the files that were written.
nb::list run_stream(Call& call, const std::string& name, const std::vector<Path>& inputs,
                    const Path& output, const nb::dict& given,
                    const std::vector<std::string>& argv) {
  const smf::Stages command = stages_named(name);
  Keywords keywords(given);
  const smf::StreamRequest request{
      inputs, take_settings(call, command, keywords), {output, keywords.flag("overwrite")}, argv};
  keywords.finish();
  const std::vector<Path> files = call.run([&](Task& task) {
    if (command == smf::Stages::Pileup) return smf::write_pileup(request, task);
    smf::write_called_reads(request, task);
    return std::vector{output};
  });
  return to_list(files, std::identity());
}

/// A Milestone that outlives the pipeline.
struct Step {
  std::string region;
  std::string name;
  Path output;
  smf::Milestone::Status status;
  Summary summary;
};

nb::tuple to_step(const Step& step) {
  constexpr std::array kStatus{"made", "reused", "skipped"};
  return nb::make_tuple(step.name, to_str(step.region), step.output,
                        kStatus.at(static_cast<std::size_t>(step.status)),
                        to_summary(step.summary));
}

nb::tuple run_all(Call& call, const std::vector<Path>& inputs, const nb::dict& given,
                  const std::vector<std::string>& argv) {
  Keywords keywords(given);
  const smf::PipelineRequest request{inputs, take_settings(call, smf::Stages::All, keywords),
                                     keywords.flag("overwrite"), argv};
  keywords.finish();
  std::vector<Step> steps;
  call.run([&](Task& task) {
    smf::run_pipeline(request, task, [&](const smf::Milestone& done) {
      steps.push_back({done.region, done.name, done.output, done.status, done.summary});
    });
  });
  return nb::make_tuple(request.options.run.output, to_list(steps, to_step));
}

void run_report(Call& call, const Path& input, const Path& output, const nb::dict& given) {
  Keywords keywords(given);
  const FileOutput page{output, keywords.flag("overwrite")};
  std::string region;
  keywords.text("region", region);
  keywords.finish();
  call.run([&](Task& task) { smf::write_report(input, page, task, region); });
}

void run_bed(Call& call, const Path& input, const Path& output, const nb::dict& given) {
  Keywords keywords(given);
  smf::BedRequest request{input, {output, keywords.flag("overwrite")}};
  keywords.text("features", request.features);
  keywords.flag("merged", request.merged);
  keywords.finish();
  call.run([&](Task& task) { smf::write_bed(request, task); });
}

void run_reference(Call& call, const Path& fasta, const Path& output, const nb::dict& given) {
  Keywords keywords(given);
  const FileOutput converted{output, keywords.flag("overwrite")};
  smf::Options options;
  std::optional<std::string> types;
  keywords.text("conversion_types", types);
  if (types) smf::set_option(options, "conversion_types", *types);
  keywords.finish();
  call.run([&](Task& task) {
    smf::write_converted_reference(fasta, options.raw.conversion_types, converted, task);
  });
}

nb::list settings_of(const std::string& name) {
  return to_list(smf::list_options(stages_named(name)), [](const smf::OptionInfo& option) {
    return nb::make_tuple(option.id, to_message(option.help), option.fallback);
  });
}

}  // namespace

void bind_footprinting(nb::module_& core) {
  core.def("smf_settings", settings_of)
      .def("smf_stage", run_stage)
      .def("smf_stream", run_stream)
      .def("smf_run", run_all)
      .def("smf_report", run_report)
      .def("smf_bed", run_bed)
      .def("smf_reference", run_reference);
}

}  // namespace adata::python
