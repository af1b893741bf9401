#pragma once

#include "adata/array.hpp"
#include "adata/element.hpp"
#include "adata/task.hpp"

// Choosing the rows of a table, by a query or by a list of names.
namespace adata {

/// A condition on the columns of a table, such as `n_counts > 1000 and cluster in A,B`.
struct Query {
  enum class Kind { And, Or, Not, In, Less, LessOrEqual, Greater, GreaterOrEqual };

  Kind kind;
  std::vector<Query> operands;
  /// Of a comparison. Equality is membership of a list of one.
  std::string column;
  std::vector<std::string> values;
};

/// Throws a UsageError that says where the text goes wrong.
Query parse_query(std::string_view text);

/// For each row, 1 if it meets the query. `side` is "obs" or "var".
std::vector<std::uint8_t> evaluate(const Query& query, const Table& table, const std::string& side,
                                   Summary& summary);

/// The column of this name, or the index if that is what it stands for. Else an error lists them.
Element column_named(const Table& table, const std::string& name, const std::string& side);

/// For each name of an axis, 1 if the file lists it. The file has a name a line, alone or as one
/// field of a table. Lines without a known name are counted in a warning; if all are, it throws.
std::vector<std::uint8_t> rows_listed_in(const Path& file, const Array& names,
                                         const std::string& side, Task& task);

/// The same for lines that are at hand. Messages call them `source`.
std::vector<std::uint8_t> rows_among(const std::vector<std::string>& lines,
                                     const std::string& source, const Array& names,
                                     const std::string& side, Task& task);

}  // namespace adata
