#pragma once

#include "adata/element.hpp"
#include "core/json.hpp"
#include "numeric/lengths/length_model.hpp"

namespace adata::smf::layout {

using LearnedModels = std::vector<std::shared_ptr<const numeric::LengthModel>>;

/// Replaces the tables of the models of lengths. Their column `model` has positions in `models`.
void write_learned_models(Mapping& uns, const LearnedModels& models);

LearnedModels read_learned_models(const Mapping& uns);

/// One model's columns of those tables, without their labels.
Json learned_model_as_json(numeric::LengthModel model);
std::shared_ptr<const numeric::LengthModel> learned_model_from_json(const Json& tables);

}  // namespace adata::smf::layout
