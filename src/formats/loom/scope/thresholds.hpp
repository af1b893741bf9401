#pragma once

#include "formats/loom/scope/metadata.hpp"

// MetaData's regulonThresholds as a dataframe by regulon: defaultThresholdValue,
// defaultThresholdName, motifData, and a column for each name in allThresholds, with NaN where a
// regulon lacks it.
namespace adata::scope {

using Respell = std::function<std::string(const std::string&)>;

/// Nothing if MetaData lists none.
std::optional<Table> thresholds_table(const Json& metadata, const Respell& renamed);

/// The table, as perhaps edited. A row's `original` name finds its entry in the old MetaData.
Json thresholds_json(const Table& table, const Json& metadata, const Respell& original,
                     const Respell& renamed, Summary& summary);

}  // namespace adata::scope
