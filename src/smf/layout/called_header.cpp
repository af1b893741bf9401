#include "smf/layout/called_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "adata/runtime.hpp"
#include "core/text.hpp"
#include "smf/layout/learned_models.hpp"

namespace adata::smf::layout {
namespace {

/// Each is followed by JSON. The digit is the version of the format.
constexpr std::string_view kOurComment = "@CO\tadata-call:";
constexpr std::string_view kSettingsComment = "@CO\tadata-call:1:settings ";
constexpr std::string_view kModelComment = "@CO\tadata-call:1:model ";

Json model_as_json(const ModelRecord& model) {
  Json record{{"sample", model.cohort.sample},         {"site_types", model.site_types},
              {"transitions", name_of(model.decoder)}, {"has_states", model.origin.has_states()},
              {"pooled", model.origin.pooled},         {"reads", model.origin.reads}};
  for (const auto& [name, number] : model.parameters.numbers) record["chances"][name] = number;
  if (model.parameters.learned) record["tables"] = learned_model_as_json(*model.parameters.learned);
  return record;
}

ModelRecord model_from_json(const Json& record) {
  const auto* const kind =
      std::ranges::find(kTransitionModelNames, record.at("transitions").get<std::string>());
  if (kind == kTransitionModelNames.end()) throw damaged("has an unknown kind of model");
  ModelRecord model{.site_types = record.at("site_types"),
                    .cohort = {record.at("sample")},
                    .decoder = static_cast<TransitionModel>(kind - kTransitionModelNames.begin()),
                    .origin = {record.at("has_states") ? FittedTo::Stored : FittedTo::Nothing,
                               record.at("pooled"), record.at("reads").get<std::int32_t>()}};
  for (const auto& chance : record.at("chances").items())
    model.parameters.numbers.set(chance.key(), chance.value());
  if (record.contains("tables"))
    model.parameters.learned = learned_model_from_json(record["tables"]);
  return model;
}

void add_settings(const Json& record, CalledHeader& called) {
  called.with_gcg = record.at("with_gcg");
  for (const auto& setting : record.at("options").items()) {
    const std::string* earlier = called.settings.find(setting.key());
    // Parts of one file may have found the same FASTA in different places.
    if (earlier != nullptr && *earlier != setting.value().get<std::string>() &&
        setting.key() != "fasta")
      throw Error(Code::Mismatch,
                  "was merged from files that were called with different " + setting.key(),
                  "Give those files one by one");
    called.settings.set(setting.key(), setting.value());
  }
}

CalledHeader parse_comments(const std::vector<std::string>& comments) {
  CalledHeader called;
  std::set<std::string> samples;
  std::set<std::string> origins;
  for (const std::string_view comment : comments) {
    if (comment.starts_with(kSettingsComment)) {
      const Json settings = parse_json(comment.substr(kSettingsComment.size()));
      add_settings(settings, called);
      origins.insert(settings.value("origin", ""));
    } else if (comment.starts_with(kModelComment)) {
      ModelRecord model = model_from_json(parse_json(comment.substr(kModelComment.size())));
      if (samples.insert(model.cohort.sample).second) called.models.push_back(std::move(model));
    } else if (comment.starts_with(kOurComment)) {
      throw Error(Code::Unsupported, "was written by a later adata", "Upgrade adata");
    }
  }
  if (origins.size() == 1) called.origin = *origins.begin();
  return called;
}

}  // namespace

std::optional<CalledHeader> read_called_header(const AlignmentFile& file) {
  return within({file.path().string(), "@CO"}, [&]() -> std::optional<CalledHeader> {
    try {
      CalledHeader called = parse_comments(file.header_lines());
      if (called.settings.empty()) return std::nullopt;
      return called;
    } catch (const Json::exception&) {
      throw Error(Code::Damaged, "has an unsound record of `adata smf call`",
                  "Call the reads again");
    }
  });
}

Header header_with(const AlignmentFile& file, const CalledHeader& called,
                   const std::vector<std::string>& argv) {
  Json settings{{"with_gcg", called.with_gcg}, {"origin", printable(called.origin)}};
  for (const auto& [id, text] : called.settings) settings["options"][id] = text;
  std::string text;
  for (const std::string& line : file.header_lines()) {
    if (!line.starts_with(kOurComment)) text += line + "\n";
  }
  text += fmt::format("{}{}\n", kSettingsComment, json_text(settings));
  for (const ModelRecord& model : called.models)
    text += fmt::format("{}{}\n", kModelComment, json_text(model_as_json(model)));

  Header header(sam_hdr_parse(text.size(), text.c_str()), sam_hdr_destroy);
  const std::string command = printable(fmt::to_string(fmt::join(argv, " ")));
  if (!header || sam_hdr_add_pg(header.get(), "adata", "VN", std::string(version()).c_str(),
                                command.empty() ? nullptr : "CL", command.c_str(), nullptr) != 0)
    throw damaged("its header cannot be extended", {file.path().string(), {}});
  return header;
}

}  // namespace adata::smf::layout
