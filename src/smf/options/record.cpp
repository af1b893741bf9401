#include "smf/options/record.hpp"

#include "adata/views.hpp"
#include "core/text.hpp"
#include "smf/options/table.hpp"

namespace adata::smf {
namespace {

Element recorded_value(const Option& option, const std::string* typed) {
  const std::string own = option.text();
  if (option.kind == OptionInfo::Kind::Truth) return bool_scalar(own == "true");
  // Other programs look these up, and need one spelling.
  const bool is_looked_up =
      option.id == "modality" || option.id == "hmm_sites" || option.id == "columns";
  const bool is_quoted = typed != nullptr && !is_looked_up && option.holds(*typed);
  const std::string text = is_quoted ? *typed : own;
  if (text.empty() || (is_none(text) && text != own)) return text_scalar("None");
  if (option.kind != OptionInfo::Kind::Number) return text_scalar(text);
  return in_memory(Values::of(DType::Float64, std::vector{parse_decimal(text).value()}), {});
}

}  // namespace

Mapping recorded_params(Stages stage, Options options) {
  Mapping params;
  for (const Option& option : options_of(stage, options))
    params.set(option.variable, recorded_value(option, options.typed.find(option.id)));
  return params;
}

std::vector<GivenOption> given_options(Stages stage, Options options) {
  std::vector<GivenOption> given;
  const std::vector<OptionInfo> defaults = list_options(stage);
  auto usual = defaults.begin();
  for (const Option& option : options_of(stage, options)) {
    const bool is_changed = option.text() != (usual++)->fallback || option.is_given();
    const std::string* typed = options.typed.find(option.id);
    const bool is_quoted = typed != nullptr && option.holds(*typed);
    if (is_changed || (is_quoted && !is_none(*typed)))
      given.push_back({option.variable, is_quoted ? *typed : option.text(),
                       option.kind == OptionInfo::Kind::File});
  }
  return given;
}

}  // namespace adata::smf
