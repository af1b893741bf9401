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

class LayerMaker {
 public:
  explicit LayerMaker(AnnotationPtr annotation)
      : annotation_(std::move(annotation)), occupied_(annotation_->experiment().occupied()) {
    for (const Box& box : occupied_) widest_ = std::max(widest_, box.count[1]);
  }

  template <class T, class Paint>
  ArrayPtr layer(DType dtype, T background, Paint paint) const {
    const auto read = [dtype, background, paint, annotation = annotation_](const Box& box) {
      Values values(dtype, volume(box.count));
      std::ranges::fill(values.as<T>(), background);
      paint(LayerCanvas<T>{box, annotation->experiment(), values.as<T>()});
      return values;
    };
    return confined_to(computed(dtype, annotation_->experiment().x->shape(), {1, widest_}, read),
                       occupied_, Values::of(dtype, std::vector{background}));
  }

  /// At each base of a feature, its length or else 1.
  template <class T>
  ArrayPtr features(DType dtype, const FeatureLayer& which, bool lengths) const {
    return layer<T>(dtype, -1,
                    [annotation = annotation_, which, lengths](const LayerCanvas<T>& canvas) {
                      canvas.paint_spans(*annotation->mark_of(which.group));
                      for (const Feature& one : annotation->features.of_rows(canvas.rows())) {
                        if (which.includes(one))
                          canvas.paint(one.row, one.offsets(), lengths ? one.end - one.begin : 1);
                      }
                    });
  }

 private:
  AnnotationPtr annotation_;
  std::vector<Box> occupied_;
  Index widest_ = 1;
};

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
    const CalledRead read = mark.read(row);
    Index lead = 0;
    for (Index site = read.called().begin; site < read.called().end; ++site) {
      if (const int symbol = read.symbol(site); symbol >= 0) lead += symbol % 2 == 1 ? 1 : -1;
    }
    if (lead <= 0) continue;
    for (const Range part : mark.parts(row)) canvas.paint(row, part, 1);
  }
}

Mapping all_layers(const AnnotationPtr& annotation) {
  const LayerMaker maker(annotation);
  Mapping layers;
  for (const FeatureLayer& which : feature_layers(*annotation)) {
    layers.set(which.name, maker.features<std::int8_t>(DType::Int8, which, false));
    layers.set(which.name + "_lengths", maker.features<std::int32_t>(DType::Int32, which, true));
  }
  for (const MarkPtr& mark : annotation->marks()) {
    layers.set(mark->label() + "_posterior_modified",
               maker.layer<float>(DType::Float32, NAN, [mark](const LayerCanvas<float>& canvas) {
                 paint_posteriors(*mark, canvas);
               }));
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
    if (annotation.sets.merge_gap(group))
      layers.push_back({kind + "_merged", name + "_merged", group, size_class, true});
  };
  for (const auto group : {FeatureGroup::Footprint, FeatureGroup::Accessible, FeatureGroup::CpG})
    add("all_" + name_of(group) + "_features", group, std::nullopt);
  const std::vector<SizeClass>& classes = annotation.sets.classes();
  for (std::size_t i = 0; i < classes.size(); ++i) add(classes[i].name, classes[i].group, i);
  return layers;
}

ArrayPtr state_calls(const AnnotationPtr& annotation) {
  return LayerMaker(annotation)
      .layer<std::int8_t>(DType::Int8, -1, [annotation](const LayerCanvas<std::int8_t>& canvas) {
        canvas.paint_spans(*annotation->access);
        paint_naked_reads(*annotation->access, canvas);
        for (const Feature& run : annotation->accessible.of_rows(canvas.rows()))
          canvas.paint(run.row, run.offsets(), 1);
      });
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
