#pragma once

#include <functional>
#include <string>
#include <vector>

#include "adata/model/array.hpp"

// Arrays defined in terms of other arrays or of values in memory. None reads until it is read.
namespace adata {

/// `read` must be safe to call from several threads.
ArrayPtr computed(DType dtype, Shape shape, Shape grain, std::function<Values(const Box&)> read);

ArrayPtr in_memory(Values values, Shape shape);
ArrayPtr in_memory(Values values);
ArrayPtr text_list(std::vector<std::string> strings);
ArrayPtr text_scalar(std::string text);
ArrayPtr bool_scalar(bool truth);
ArrayPtr int_scalar(std::int64_t number);

/// "0", "1", ...: the names of an axis that has none.
ArrayPtr positions_as_names(Index length);

/// The same array, known to hold only `background` outside the boxes. They must follow each other
/// along the first axis.
ArrayPtr confined_to(const ArrayPtr& array, std::vector<Box> occupied, Values background);

/// Applies `transform`, which works value by value and yields `dtype`, to whatever is read.
ArrayPtr mapped(const ArrayPtr& array, DType dtype, std::function<Values(Values)> transform);

/// The same for two arrays of one shape.
ArrayPtr mapped(const ArrayPtr& first, const ArrayPtr& second, DType dtype,
                std::function<Values(Values, Values)> transform);

ArrayPtr cast(const ArrayPtr& array, DType dtype);
ArrayPtr to_text(const ArrayPtr& array);

/// The array whose axis i is the given one's axis `order[i]`. Later axes stay where they are.
ArrayPtr permuted(const ArrayPtr& array, std::vector<std::size_t> order);

/// A 2-D array with its axes swapped. Doing it twice gives the very array back.
ArrayPtr transposed(const ArrayPtr& array);

/// Drops trailing axes of length 1 until `rank` axes are left, if there are that many to drop.
ArrayPtr squeezed(const ArrayPtr& array, std::size_t rank);

/// One or more 1-D real arrays of one length, side by side, in their common dtype.
ArrayPtr side_by_side(const std::vector<ArrayPtr>& columns);

/// What is left of an array at a fixed position on its last axes, such as one column of a matrix.
ArrayPtr at_last_axes(const ArrayPtr& array, const Shape& position);

}  // namespace adata
