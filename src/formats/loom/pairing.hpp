#pragma once

#include "formats/pairing.hpp"

namespace adata::loom {

/// Undoes what adata's own loom writer and reader do: their choice of names and of X, the name
/// attributes that they add, and their places for globals and for SCope's records.
void pair_up(Pairing& pairing);

}  // namespace adata::loom
