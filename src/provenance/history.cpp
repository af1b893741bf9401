#include "provenance/history.hpp"

#include "adata/error.hpp"
#include "provenance/uns_json.hpp"

namespace adata {

Json provenance_of(const Dataset& dataset) {
  if (const auto* mapping = find_as<Mapping>(dataset.uns, "smftools"))
    return json_from_uns(*mapping);
  const std::optional<std::string> text = text_at(dataset.uns, {"smftools_json"});
  if (!text) return nullptr;
  return within({{}, "uns/smftools_json"}, [&] {
    Json parsed = parse_json(*text);
    if (!parsed.is_object()) throw damaged("is not a JSON object");
    return parsed;
  });
}

std::vector<Json> history_in(const Json& provenance) {
  std::vector<Json> steps;
  for (const Json& step : member_of(provenance, "history")) {
    if (step.is_object()) steps.push_back(step);
  }
  return steps;
}

std::optional<std::string> recorded_setting(const Dataset& dataset, const Json& provenance,
                                            const std::string& name) {
  const Element* in_uns = dataset.uns.find(name);
  Json value = in_uns != nullptr && shape_of(*in_uns) == Shape{} ? json_from_uns(*in_uns) : Json();
  for (const Json& step : history_in(provenance)) {
    if (const Json& set = member_of(member_of(step, "params"), name); !set.is_null()) value = set;
  }
  return value.is_null() ? std::nullopt : std::optional(plain_text(value));
}

std::string plain_text(const Json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : json_text(value);
}

void SharedHistory::take_from(Dataset& input) {
  const Json provenance = provenance_of(input);
  const auto modality = recorded_setting(input, provenance, "smf_modality");
  Mapping own;
  for (const char* key : {"smftools", "smftools_json"}) {
    if (auto element = input.uns.take(key)) own.set(key, std::move(*element));
  }
  if (!first_) {
    first_ = own;
    modality_ = modality;
  }
  any_ = any_ || !own.empty();
  agree_ = agree_ && !own.empty() && modality == modality_;
}

void SharedHistory::give_to(Dataset& result, Summary& summary) const {
  if (!any_ || !first_) return;
  if (!agree_)
    return summary.left_out(Code::NoPlace, "uns/smftools",
                            "the inputs' histories are not of one kind of experiment");
  for (const auto& [key, element] : *first_) result.uns.set(key, element);
  summary.info(Code::Interpreted, "uns/smftools",
               "continues the first input's history, and names the other inputs");
}

}  // namespace adata
