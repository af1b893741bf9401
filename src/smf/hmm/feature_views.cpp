#include "smf/hmm/feature_views.hpp"

#include <algorithm>

#include "adata/views.hpp"

namespace adata::smf {
namespace {

/// A box of a layer, painted in offsets within each row's block.
template <class T>
struct LayerCanvas {
  const Box& box;
  const Experiment& experiment;
  std::span<T> values;

  Range rows() const { return box.along(0); }

  void paint(Index row, Range offsets, T value) const {
    const Index shift = experiment.group_of(row).columns.begin - box.start[1];
    const auto line = values.begin() + (row - box.start[0]) * box.count[1];
    const auto at = [&](Index offset) {
      return line + std::clamp<Index>(offset + shift, 0, box.count[1]);
    };
    std::fill(at(offsets.begin), at(offsets.end), value);
  }

  void paint_spans(const Mark& mark) const {
    for (Index row = rows().begin; row < rows().end; ++row) {
      if (!mark.is_decoded(row)) continue;
      for (const Range part : mark.parts(row)) paint(row, part, 0);
    }
  }
};

template <class T, class Paint>
ArrayPtr painted_layer(const AnnotationPtr& annotation, DType dtype, T background, Paint paint) {
  const std::vector<Box> occupied = annotation->experiment().occupied();
  Index widest = 1;
  for (const Box& box : occupied) widest = std::max(widest, box.count[1]);
  const auto read = [=](const Box& box) {
    Values values(dtype, volume(box.count));
    std::ranges::fill(values.as<T>(), background);
    paint(LayerCanvas<T>{box, annotation->experiment(), values.as<T>()});
    return values;
  };
  return confined_to(computed(dtype, annotation->experiment().x->shape(), {1, widest}, read),
                     occupied, Values::of(dtype, std::vector{background}));
}

/// At each base of a feature, its length or else 1.
template <class T>
ArrayPtr painted_features(const AnnotationPtr& annotation, DType dtype, const FeatureLayer& which,
                          bool lengths) {
  return painted_layer<T>(annotation, dtype, -1, [=](const LayerCanvas<T>& canvas) {
    canvas.paint_spans(*annotation->mark_of(which.group));
    for (const Feature& one : annotation->features.of_rows(canvas.rows())) {
      if (which.includes(one))
        canvas.paint(one.row, one.offsets(), lengths ? one.end - one.begin : 1);
    }
  });
}

/// Decoding again costs less than keeping four bytes for every base.
void paint_posteriors(const Mark& mark, const LayerCanvas<float>& canvas) {
  const Mark::Batch batch = mark.batch(canvas.rows());
  const auto posteriors = mark.decoder->posteriors(batch.reads);
  for (std::size_t i = 0; i < posteriors.size(); ++i) {
    for (Index offset = mark.span(batch.rows[i]).begin; const float chance : posteriors[i]) {
      canvas.paint(batch.rows[i], {offset, offset + 1}, chance);
      ++offset;
    }
  }
}

/// Even without a model, a read that is mostly modified was open to the enzyme. Any other may have
/// been protected, or never have met it.
void paint_naked_reads(const Mark& mark, const LayerCanvas<std::int8_t>& canvas) {
  for (Index row = canvas.rows().begin; row < canvas.rows().end; ++row) {
    if (mark.span(row).empty() || mark.is_decoded(row)) continue;
    numeric::Tally all;
    mark.read(row).for_each_call([&](Index, int, numeric::Tally call) { all += call; });
    if (all.share() <= 0.5) continue;
    for (const Range part : mark.parts(row)) canvas.paint(row, part, 1);
  }
}

Mapping all_layers(const AnnotationPtr& annotation) {
  Mapping layers;
  for (const FeatureLayer& which : feature_layers(*annotation)) {
    layers.set(which.name, painted_features<std::int8_t>(annotation, DType::Int8, which, false));
    layers.set(which.name + "_lengths",
               painted_features<std::int32_t>(annotation, DType::Int32, which, true));
  }
  for (const MarkPtr& mark : annotation->marks()) {
    const auto paint = [mark](const LayerCanvas<float>& canvas) {
      paint_posteriors(*mark, canvas);
    };
    layers.set(mark->label() + "_posterior_modified",
               painted_layer<float>(annotation, DType::Float32, NAN, paint));
  }
  return layers;
}

}  // namespace

std::vector<FeatureLayer> feature_layers(const Annotation& annotation) {
  std::vector<FeatureLayer> layers;
  const auto add = [&](const std::string& kind, FeatureGroup group,
                       std::optional<std::size_t> size_class) {
    const MarkPtr& mark = annotation.mark_of(group);
    if (!mark) return;
    const std::string name = mark->label() + "_" + kind;
    layers.push_back({kind, name, group, size_class, false});
    if (annotation.merge_gaps.contains(group))
      layers.push_back({kind + "_merged", name + "_merged", group, size_class, true});
  };
  for (const auto group : {FeatureGroup::Footprint, FeatureGroup::Accessible, FeatureGroup::CpG})
    add("all_" + name_of(group) + "_features", group, std::nullopt);
  const std::vector<SizeClass>& classes = annotation.classes;
  for (std::size_t i = 0; i < classes.size(); ++i) add(classes[i].name, classes[i].group, i);
  return layers;
}

ArrayPtr state_calls(const AnnotationPtr& annotation) {
  const auto paint = [annotation](const LayerCanvas<std::int8_t>& canvas) {
    canvas.paint_spans(*annotation->access);
    paint_naked_reads(*annotation->access, canvas);
    for (const Feature& run : annotation->accessible.of_rows(canvas.rows()))
      canvas.paint(run.row, run.offsets(), 1);
  };
  return painted_layer<std::int8_t>(annotation, DType::Int8, -1, paint);
}

Mapping optional_layers(const AnnotationPtr& annotation, const std::vector<std::string>& words) {
  if (words.empty()) return {};
  const Mapping offered = all_layers(annotation);
  Mapping chosen;
  for (const std::string& word : words) {
    const auto is_meant = [&](const std::string& name) {
      return word == "all" || name == word ||
             std::ranges::any_of(annotation->marks(), [&](const MarkPtr& mark) {
               return name == mark->label() + "_" + word;
             });
    };
    if (std::ranges::none_of(offered.names(), is_meant)) {
      throw UsageError("[[feature_layers]] names " + word + ", which this run does not make",
                       "Give all, posterior_modified, a class or all_GROUP_features; the last two "
                       "may end in _merged, _lengths or both");
    }
    for (const auto& [name, layer] : offered) {
      if (is_meant(name)) chosen.set(name, layer);
    }
  }
  return chosen;
}

}  // namespace adata::smf
