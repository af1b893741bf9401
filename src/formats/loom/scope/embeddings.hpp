#pragma once

#include "adata/dataset.hpp"
#include "formats/loom/scope/metadata.hpp"

namespace adata::scope {

/// Two columns as an n x 2 array; null unless both exist and are numbers.
ArrayPtr coordinates(const Element* x, const Element* y);

bool is_embedding(const Element& element);

/// Turns the tables Embedding, Embeddings_X and Embeddings_Y into n x 2 arrays, and adds
/// `embeddings` to `record`. Returns how many there are.
Index import_embeddings(Dataset& dataset, const Json& metadata, Mapping& record, Summary& summary);

/// Takes the arrays of two columns out of obsm, lists them in MetaData, and returns those three
/// tables. `chosen_default` may be empty. With no such array, it warns and returns none.
Named<Records> export_embeddings(Mapping& obsm, const Mapping& record,
                                 const std::string& chosen_default, Json& metadata,
                                 Summary& summary);

}  // namespace adata::scope
