#include "adata/ops/diff.hpp"

#include <fmt/core.h>

#include "adata/ops/diff/differ.hpp"
#include "adata/ops/diff/loom_pairing.hpp"
#include "adata/ops/diff/scope_pairing.hpp"

namespace adata {
namespace {

/// One of the two files. Each has a context, to keep apart what the two readers report.
struct DiffSide {
  DiffSide(const char* name, Input given, const Resources& resources)
      : which(name), input(std::move(given)), context(resources), dataset(open(input, context)) {}

  bool is_loom() const { return is_from_loom(dataset); }

  void read_by_names_of(const DiffSide& other, Diff& result) {
    if (auto options = options_for_names_of(other.dataset, dataset, input.options, result, context))
      dataset = open({input.path, input.format, std::move(*options)}, context);
  }

  void list_unread(Diff& result) {
    for (const Note& note : context.report().notes()) {
      if (note.kind == Note::Kind::LeftOut)
        result.not_compared.push_back(
            {note.element, fmt::format("not read from the {}: {}", which, note.message)});
    }
  }

  const char* which;
  Input input;
  Context context;
  Dataset dataset;
};

void pair_up(DiffSide& a, DiffSide& b, Tolerance tolerance, Diff& result) {
  if (a.is_loom() || b.is_loom())
    b.is_loom() ? b.read_by_names_of(a, result) : a.read_by_names_of(b, result);
  const bool any_from_loom = a.dataset.uns.contains("loom") || b.dataset.uns.contains("loom");
  for (const auto& [own, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (any_from_loom) set_aside_repeated_names(own->dataset, other->dataset, result, a.context);
    if (own->is_loom()) pair_matrices(own->dataset, other->dataset, tolerance, result, a.context);
    move_globals_to_uns(own->dataset);
  }
  pair_scope_records(a.dataset, b.dataset, result, a.context);
}

}  // namespace

Diff diff(const Input& first, const Input& second, Tolerance tolerance,
          const Resources& resources) {
  DiffSide a("first", first, resources);
  DiffSide b("second", second, resources);
  Diff result;
  const auto compare = [&] {
    pair_up(a, b, tolerance, result);
    a.context.progress().expect(work_in(elements_by_path(a.dataset)));
    Differ(result, tolerance, true, a.context)
        .compare("", slots_of(a.dataset), slots_of(b.dataset));
  };
  a.context.inputs().guard([&] { b.context.inputs().guard(compare); });
  a.list_unread(result);
  b.list_unread(result);
  return result;
}

bool same_content(const Element& first, const Element& second, Context& context) {
  Diff result;
  Differ(result, {}, false, context).compare("", first, second);
  return result.is_same();
}

}  // namespace adata
