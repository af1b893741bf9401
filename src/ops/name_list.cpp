#include <fmt/format.h>

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "io/text_source.hpp"
#include "io/text_table.hpp"
#include "model/columns.hpp"
#include "ops/query.hpp"

namespace adata {
namespace {

class KnownNames {
 public:
  explicit KnownNames(const std::vector<std::string>& names) : names_(names.begin(), names.end()) {}

  /// The names that a line could mean: itself, else any of its fields, else those in another case.
  std::set<std::string_view> in_line(const std::string& line) {
    if (const auto whole = names_.find(line); whole != names_.end()) return {*whole};
    std::vector<std::string> fields = split_trimmed(line, kSeparators);
    fields.push_back(line);
    std::set<std::string_view> found;
    for (std::string& field : fields) {
      if (field.size() > 1 && field.front() == field.back() &&
          (field[0] == '"' || field[0] == '\''))
        field = trimmed(field.substr(1, field.size() - 2));
      if (const auto name = names_.find(field); !field.empty() && name != names_.end())
        found.insert(*name);
    }
    if (!found.empty()) return found;
    if (by_lower_case_.empty()) {
      for (const std::string_view name : names_) by_lower_case_.emplace(lower_case(name), name);
    }
    for (const std::string& field : fields) {
      for (auto [at, end] = by_lower_case_.equal_range(lower_case(field));
           !field.empty() && at != end; ++at)
        found.insert(at->second);
    }
    in_other_case += std::ssize(found);
    return found;
  }

  Index in_other_case = 0;

 private:
  std::unordered_set<std::string_view> names_;
  std::unordered_multimap<std::string, std::string_view> by_lower_case_;
};

}  // namespace

std::vector<std::uint8_t> rows_listed_in(const Path& file, const Array& names,
                                         const std::string& side, Task& task) {
  return rows_among(split_trimmed(read_text(file, task), "\n"), file.string(), names, side, task);
}

std::vector<std::uint8_t> rows_among(const std::vector<std::string>& lines,
                                     const std::string& source, const Array& names,
                                     const std::string& side, Task& task) {
  Summary& summary = task.summary();
  const std::vector<std::string> all = to_text(names.read_all()).strings();
  KnownNames known(all);
  std::unordered_set<std::string_view> listed;
  std::vector<std::string> unknown;
  int number = 0;
  for (const std::string& line : lines) {
    ++number;
    const std::set<std::string_view> found = known.in_line(line);
    if (found.size() > 1) {
      throw Error(Code::Ambiguous, row_origin(source, number),
                  "could mean any of " + list_names({found.begin(), found.end()}),
                  "Give one name a line, spelled as in " + side);
    }
    if (!found.empty()) listed.insert(*found.begin());
    if (found.empty() && !is_blank_line(line)) unknown.push_back(line);
  }
  if (listed.empty()) {
    throw Error(Code::Unmatched, {source, {}},
                unknown.empty() ? "is empty"
                                : fmt::format("lists no name of {}; it begins with {}", side,
                                              example_names(*text_list(unknown))),
                "Give names such as " + example_names(names));
  }
  if (!unknown.empty()) {
    summary.warn(Code::Unmatched, source,
                 fmt::format("no name of {} is in {}: {}", side,
                             counted(std::ssize(unknown), "line"), list_names(unknown)));
  }
  if (known.in_other_case > 0)
    summary.info(Code::Names, source,
                 counted(known.in_other_case, "name") + " matched in another letter case");

  std::vector<std::uint8_t> keep;
  keep.reserve(all.size());
  for (const std::string& name : all) keep.push_back(listed.contains(name) ? 1 : 0);
  return keep;
}

}  // namespace adata
