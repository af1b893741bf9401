#include "provenance/history.hpp"

#include "adata/inspect.hpp"

namespace adata {
namespace {

History::Entry entry_of(const Json& step) {
  const auto text = [](const Json& object, const std::string& key) {
    return plain_text(member_of(object, key));
  };
  const std::string tool = step.contains("adata_version") ? "adata" : "smftools";
  History::Entry entry{text(step, "step"), text(step, "time"), tool, text(step, tool + "_version")};
  for (const Json& word : member_of(step, "cli_argv")) entry.argv.push_back(plain_text(word));
  for (const Json& input : member_of(step, "inputs"))
    entry.inputs.push_back({text(input, "role"), text(input, "path"), text(input, "hash")});
  for (const auto& setting : member_of(step, "params").items())
    entry.settings.set(setting.key(), plain_text(setting.value()));
  return entry;
}

}  // namespace

History history(Input input, Task& task) {
  input.options.detail = Detail::Metadata;
  const Dataset dataset = open(input, task);
  Json provenance = within({input.path.string(), {}}, [&] { return provenance_of(dataset); });
  if (provenance.is_null()) provenance["history"] = Json::array();
  History result{.document = json_text(provenance, 2) + "\n"};
  for (const Json& step : history_in(provenance)) result.entries.push_back(entry_of(step));
  return result;
}

}  // namespace adata
