#pragma once

#include <set>

#include "adata/inspect.hpp"
#include "model/algorithms/compare.hpp"

namespace adata {

struct DiffRules {
  Tolerance tolerance;
  /// Whether a categorical differs from the same values as a plain column.
  bool categories_count = false;
  /// Paths, as in Pairing.
  std::set<std::string> json_texts;
  std::set<std::string> equal_matrices;
};

/// Compares elements that lie at the same path, reading each value once, and adds what it finds to
/// a Diff.
class Differ {
 public:
  Differ(Diff& result, DiffRules rules, Task& task)
      : result_(result), rules_(std::move(rules)), task_(task) {}

  void compare(const std::string& path, const Element& a, const Element& b);

 private:
  void differs(const std::string& path, std::string how);
  void differs_in(const std::string& path, const char* what, std::string_view a,
                  std::string_view b);
  void changes(const std::string& path, const std::string& a, const std::string& b);

  template <class T>
  void compare_members(const std::string& path, const Named<T>& a, const Named<T>& b);
  void compare_tables(const std::string& path, const Table& a, const Table& b);
  void compare_wide(const std::string& path, const WideSparse& a, const WideSparse& b);
  void compare_arrays(const std::string& path, const Element& a, const Element& b);
  void compare_types(const std::string& path, const Element& a, const Element& b);
  // These two say whether the values are equal.
  bool compare_columns(const std::string& path, const Element& a, const Element& b);
  bool compare_values(const std::string& path, const Element& a, const Element& b,
                      Tolerance tolerance);

  Diff& result_;
  DiffRules rules_;
  Task& task_;
};

/// Whether `diff` would find no difference between two elements, other than that one is
/// categorical.
bool same_content(const Element& first, const Element& second, Task& task);

}  // namespace adata
