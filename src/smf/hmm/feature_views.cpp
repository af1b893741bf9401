#include "smf/hmm/feature_views.hpp"

#include <algorithm>

#include "adata/views.hpp"

namespace adata::smf {
namespace {

/// One number of each row's group.
template <class Get>
std::shared_ptr<const std::vector<Index>> by_row(const Experiment& experiment, Get get) {
  auto values = std::make_shared<std::vector<Index>>();
  for (const auto& place : experiment.places)
    values->push_back(get(experiment.groups[place.first]));
  return values;
}

/// A box of a layer, painted in offsets within each row's block.
template <class T>
struct LayerCanvas {
  const Box& box;
  const std::vector<Index>& first_columns;
  std::span<T> values;

  Range rows() const { return box.along(0); }

  void paint(Index row, Range offsets, T value) const {
    const Index shift = first_columns[row] - box.start[1];
    const auto line = values.begin() + (row - box.start[0]) * box.count[1];
    const auto at = [&](Index offset) {
      return line + std::clamp<Index>(offset + shift, 0, box.count[1]);
    };
    std::fill(at(offsets.begin), at(offsets.end), value);
  }

  void paint_spans(const Track& track) const {
    for (Index row = rows().begin; row < rows().end; ++row) {
      for (const Range part : track.decoded_parts(row)) paint(row, part, 0);
    }
  }
};

class LayerMaker {
 public:
  explicit LayerMaker(const Experiment& experiment)
      : shape_(experiment.x->shape()),
        occupied_(experiment.occupied()),
        first_columns_(
            by_row(experiment, [](const ReadGroup& group) { return group.columns.begin; })) {
    for (const Box& box : occupied_) widest_ = std::max(widest_, box.count[1]);
  }

  template <class T, class Paint>
  ArrayPtr layer(DType dtype, T background, Paint paint) const {
    const auto read = [dtype, background, paint, first_columns = first_columns_](const Box& box) {
      Values values(dtype, volume(box.count));
      std::ranges::fill(values.as<T>(), background);
      paint(LayerCanvas<T>{box, *first_columns, values.as<T>()});
      return values;
    };
    return confined_to(computed(dtype, shape_, {1, widest_}, read), occupied_,
                       Values::of(dtype, std::vector{background}));
  }

  /// At each base of a feature, its length or else 1.
  template <class T>
  ArrayPtr features(DType dtype, const AnnotationPtr& annotation, const FeatureLayer& which,
                    bool lengths) const {
    return layer<T>(dtype, -1, [annotation, which, lengths](const LayerCanvas<T>& canvas) {
      canvas.paint_spans(*annotation->track_of(which.group));
      for (const ReadInterval& one : annotation->features.of_rows(canvas.rows())) {
        if (which.includes(one, annotation->sets))
          canvas.paint(one.row, {one.begin, one.end}, lengths ? one.end - one.begin : 1);
      }
    });
  }

 private:
  Shape shape_;
  std::vector<Box> occupied_;
  std::shared_ptr<const std::vector<Index>> first_columns_;
  Index widest_ = 1;
};

/// Decoding again costs less than keeping four bytes for every base.
void paint_posteriors(const Track& track, const LayerCanvas<float>& canvas) {
  const Track::Cases found = track.cases(canvas.rows());
  const auto posteriors = numeric::hmm_posteriors(found.cases);
  for (std::size_t i = 0; i < posteriors.size(); ++i) {
    const numeric::HmmRead& read = found.cases[i].read;
    const bool by_base = found.cases[i].model->transitions == numeric::Transitions::Distance;
    const Index first = by_base ? read.span().begin : read.called().begin;
    const std::vector<Range> parts = track.parts(found.rows[i]);
    for (Index step = 0; step < std::ssize(posteriors[i]); ++step) {
      const Index offset = by_base ? first + step : read.sites().positions[first + step];
      if (std::ranges::any_of(
              parts, [&](Range part) { return part.begin <= offset && offset < part.end; }))
        canvas.paint(found.rows[i], {offset, offset + 1}, posteriors[i][step]);
    }
  }
}

/// Even without a model, a read that is mostly modified was open to the enzyme. Any other may have
/// been protected, or never have met it.
void paint_naked_reads(const Track& track, const LayerCanvas<std::int8_t>& canvas) {
  for (Index row = canvas.rows().begin; row < canvas.rows().end; ++row) {
    if (track.span(row).empty() || track.is_decoded(row)) continue;
    const numeric::HmmRead read = track.read(row);
    Index lead = 0;
    for (Index site = read.called().begin; site < read.called().end; ++site) {
      if (const int symbol = read.symbol(site); symbol >= 0) lead += symbol % 2 == 1 ? 1 : -1;
    }
    if (lead <= 0) continue;
    for (const Range part : track.parts(row)) canvas.paint(row, part, 1);
  }
}

template <class T, class Get>
ArrayPtr feature_column(const AnnotationPtr& annotation, DType dtype, Get get) {
  const auto read = [annotation, dtype, get](const Box& box) {
    // In parts, as an interval is many times the size of a value.
    constexpr Index kPart = 1 << 14;
    Values values(dtype, box.count[0]);
    auto out = values.as<T>().begin();
    for (Index at = box.start[0]; at < box.along(0).end; at += kPart) {
      const Range part{at, std::min(at + kPart, box.along(0).end)};
      for (const ReadInterval& one : annotation->features.read(part))
        *out++ = static_cast<T>(get(one));
    }
    return values;
  };
  return computed(dtype, {annotation->features.size()}, {1}, read);
}

/// A column that depends on the class alone. Classes of a group without a model have no label.
template <class Label>
Categorical column_by_class(const AnnotationPtr& annotation, Label label_of) {
  std::vector<std::string> labels;
  std::vector<std::int8_t> codes;
  for (const SizeClass& one : annotation->sets.classes()) {
    codes.push_back(-1);
    if (!annotation->track_of(one.group)) continue;
    const std::string& label = label_of(one);
    codes.back() = static_cast<std::int8_t>(std::ranges::find(labels, label) - labels.begin());
    if (codes.back() == std::ssize(labels)) labels.push_back(label);
  }
  return {feature_column<std::int8_t>(
              annotation, DType::Int8,
              [codes](const ReadInterval& one) { return codes[one.size_class]; }),
          text_list(labels)};
}

}  // namespace

std::vector<FeatureLayer> feature_layers(const Annotation& annotation) {
  std::vector<FeatureLayer> layers;
  const auto add = [&](const std::string& kind, FeatureGroup group,
                       std::optional<std::size_t> size_class) {
    const TrackPtr& track = annotation.track_of(group);
    if (!track) return;
    const std::string name = track->label() + "_" + kind;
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

ArrayPtr state_calls(const AnnotationPtr& annotation, const Experiment& experiment) {
  return LayerMaker(experiment)
      .layer<std::int8_t>(DType::Int8, -1, [annotation](const LayerCanvas<std::int8_t>& canvas) {
        canvas.paint_spans(*annotation->access);
        paint_naked_reads(*annotation->access, canvas);
        for (const ReadInterval& run : annotation->accessible.of_rows(canvas.rows()))
          canvas.paint(run.row, {run.begin, run.end}, 1);
      });
}

Mapping optional_layers(const AnnotationPtr& annotation, const Experiment& experiment) {
  const LayerMaker maker(experiment);
  Mapping layers;
  for (const FeatureLayer& which : feature_layers(*annotation)) {
    layers.set(which.name, maker.features<std::int8_t>(DType::Int8, annotation, which, false));
    layers.set(which.name + "_lengths",
               maker.features<std::int32_t>(DType::Int32, annotation, which, true));
  }
  for (const TrackPtr& track : annotation->tracks()) {
    layers.set(track->label() + "_posterior_modified",
               maker.layer<float>(DType::Float32, NAN, [track](const LayerCanvas<float>& canvas) {
                 paint_posteriors(*track, canvas);
               }));
  }
  return layers;
}

Table feature_table(const AnnotationPtr& annotation, const Experiment& experiment) {
  const auto origins =
      by_row(experiment, [](const ReadGroup& group) { return group.first_position; });
  const auto position = [&](std::int32_t ReadInterval::*offset) {
    return feature_column<std::int64_t>(
        annotation, DType::Int64,
        [origins, offset](const ReadInterval& one) { return (*origins)[one.row] + one.*offset; });
  };
  const auto flag = [&](bool ReadInterval::*member) {
    return feature_column<std::uint8_t>(annotation, DType::Bool, std::mem_fn(member));
  };
  // Millions of numbers as text would take longer to write and read than all the rest.
  const ArrayPtr index =
      computed(DType::Int64, {annotation->features.size()}, {1}, [](const Box& box) {
        Values values(DType::Int64, box.count[0]);
        std::ranges::generate(values.as<Index>(),
                              [next = box.start[0]]() mutable { return next++; });
        return values;
      });
  const Categorical reads{
      feature_column<std::int32_t>(annotation, DType::Int32, std::mem_fn(&ReadInterval::row)),
      experiment.dataset.obs.index};
  const auto sites = [&](const SizeClass& one) { return annotation->track_of(one.group)->label(); };
  const auto group = [](const SizeClass& one) { return name_of(one.group); };
  return {.index = index,
          .columns = {{"read", reads},
                      {"sites", column_by_class(annotation, sites)},
                      {"group", column_by_class(annotation, group)},
                      {"feature_class", column_by_class(annotation, std::mem_fn(&SizeClass::name))},
                      {"merged", flag(&ReadInterval::merged)},
                      {"start", position(&ReadInterval::begin)},
                      {"end", position(&ReadInterval::end)},
                      {"touches_end", flag(&ReadInterval::touches_end)}}};
}

}  // namespace adata::smf
