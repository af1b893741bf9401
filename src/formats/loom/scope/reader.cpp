#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/loom/scope/clusterings.hpp"
#include "formats/loom/scope/embeddings.hpp"
#include "formats/loom/scope/regulons.hpp"
#include "formats/loom/scope/scope.hpp"
#include "formats/loom/scope/shown_matrix.hpp"

namespace adata::scope {
namespace {

bool has_scope_tables(const Dataset& dataset) {
  const auto is_scopes = [](const Mapping::Entry& entry) {
    constexpr std::array<std::string_view, 3> kNames{"Embedding", "Embeddings_X", "Clusterings"};
    return is_regulon_table(entry.name, entry.value) ||
           (entry.value.as<Table>() != nullptr && std::ranges::count(kNames, entry.name) > 0);
  };
  return std::ranges::any_of(dataset.obsm, is_scopes) ||
         std::ranges::any_of(dataset.varm, is_scopes);
}

}  // namespace

void interpret(Dataset& dataset, const ReadOptions& options, Task& task) {
  Summary& summary = task.summary();
  Mapping& globals = mapping_at(mapping_at(dataset.uns, "loom"), "attrs");
  const std::vector<std::string> names = globals.names();
  const auto spelling = std::ranges::find(names, "metadata", lower_case);
  const auto stored = spelling != names.end() ? text_at(globals, {*spelling}) : std::nullopt;
  const auto text = stored ? metadata_text(*stored) : std::nullopt;
  const Json metadata = parse_metadata(text.value_or(""));
  if (!has_known_key(metadata) && !has_scope_tables(dataset)) return;

  Mapping record;
  if (stored) {
    globals.take(*spelling);
    record.set("metadata", text_scalar(text.value_or(*stored)));
  }
  if (stored && !text) {
    summary.warn(Code::NotRead, "MetaData",
                 "is neither JSON nor base64 of compressed JSON; it is kept as text, and "
                 "embeddings and clusterings are named by id");
  }
  const Index regulons = import_regulons(dataset, metadata, record, summary);
  const Index embeddings = import_embeddings(dataset, metadata, record, summary);
  const Index clusterings =
      import_clusterings(dataset, metadata, options.detail != Detail::Everything, record, summary);
  record_lowest_values(dataset, record, task);
  dataset.uns.set("scope", std::move(record));
  dataset.source.format = "loom (SCope)";
  summary.state("scope",
                fmt::format("{}, {}, {}", counted(regulons, "regulon"),
                            counted(embeddings, "embedding"), counted(clusterings, "clustering")));
}

}  // namespace adata::scope
