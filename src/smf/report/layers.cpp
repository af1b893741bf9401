#include "smf/report/layers.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "smf/layout/hmm.hpp"

namespace adata::smf::figures {
namespace {

constexpr std::uint8_t kYes = 2;

/// Collects the reads of one kind of value, which may come from any thread.
class LayerCollector {
 public:
  /// Without a type, every base is a site.
  LayerCollector(const Page& page, std::optional<SiteType> type)
      : page_(page), masks_(page.experiment.groups.size()), locks_(page.panels.size()) {
    for (const Panel& panel : page.panels) {
      const ReadGroup& group = page.experiment.groups[panel.group];
      if (masks_[panel.group].empty())
        masks_[panel.group] =
            type ? site_mask(group, *type) : std::vector<std::uint8_t>(group.columns.size(), 1);
      const std::vector<std::int32_t> bins(page.bins_of(panel.locus).count());
      panels.push_back({bins, bins, std::vector<PanelLayer::Line>(panel.shown.size())});
    }
  }

  /// 1 stands for yes, and `none` for no value.
  void add(Index row, std::span<const std::int8_t> values, std::int8_t none) {
    const Page::Place& place = page_.places[row];
    if (place.panel < 0) return;
    const Panel& panel = page_.panels[place.panel];
    const Bins bins = page_.bins_of(panel.locus);
    const Range span = clamped(page_.experiment.reads[row].span, bins.span);
    const auto is_site = std::span(masks_[panel.group]).subspan(span.begin, span.size());
    std::vector<std::uint8_t> codes(span.size());
    std::ranges::transform(
        values.subspan(span.begin, span.size()), is_site, codes.begin(),
        [none](std::int8_t value, std::uint8_t site) {
          return site * (static_cast<int>(value != none) + static_cast<int>(value == 1));
        });
    PanelLayer& layer = panels[place.panel];
    if (place.line >= 0)
      layer.lines[place.line] = {Runs(at_sites(codes, is_site)), shares_of(codes, span, bins.span)};
    const std::scoped_lock lock(locks_[place.panel]);
    add_to_bins(codes, span.begin - bins.span.begin, bins.step, layer);
  }

  std::vector<PanelLayer> panels;

 private:
  static void add_to_bins(std::span<const std::uint8_t> codes, Index first, Index step,
                          PanelLayer& layer) {
    const auto add = [codes, ones = layer.ones.data(), known = layer.known.data()](auto bin_of) {
      for (Index i = 0; i < std::ssize(codes); ++i) {
        ones[bin_of(i)] += static_cast<int>(codes[i] == kYes);
        known[bin_of(i)] += static_cast<int>(codes[i] != 0);
      }
    };
    // Without a division, the usual case is vectorised.
    step == 1 ? add([=](Index i) { return first + i; })
              : add([=](Index i) { return (first + i) / step; });
  }

  static std::vector<std::uint8_t> at_sites(std::vector<std::uint8_t> codes,
                                            std::span<const std::uint8_t> is_site) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < codes.size(); kept += is_site[i++]) codes[kept] = codes[i];
    codes.resize(kept);
    return codes;
  }

  static std::vector<float> shares_of(std::span<const std::uint8_t> codes, Range span,
                                      Range window) {
    const Bins stretches = Bins::at_most(PanelLayer::kStretches, window);
    std::vector<float> shares(PanelLayer::kStretches, NAN);
    for (Index i = 0; i < stretches.count(); ++i) {
      const Range part = clamped(stretches[i], span);
      const auto own = codes.subspan(part.begin - span.begin, part.size());
      const Index known = part.size() - std::ranges::count(own, 0);
      if (known > 0)
        shares[i] = static_cast<float>(std::ranges::count(own, kYes)) / static_cast<float>(known);
    }
    return shares;
  }

  const Page& page_;
  /// For each group that is drawn.
  std::vector<std::vector<std::uint8_t>> masks_;
  std::vector<std::mutex> locks_;
};

void read_posteriors(const Page& page, std::vector<PanelLayers>& panels, Task& task) {
  const ArrayPtr layer = layout::find_posteriors(page.dataset);
  if (!layer) return;
  for (std::size_t i = 0; i < panels.size(); ++i)
    panels[i].posteriors.resize(page.panels[i].shown.size());
  page.experiment.for_each_read<float>(*layer, task, [&](Index row, std::span<const float> values) {
    const Page::Place& place = page.places[row];
    if (place.line < 0) return;
    const Range span =
        clamped(page.experiment.reads[row].span, page.loci[page.panels[place.panel].locus].window);
    std::vector<std::uint8_t> levels(span.size());
    std::ranges::transform(values.subspan(span.begin, span.size()), levels.begin(), [](float one) {
      return one >= 0 && one <= 1 ? 1 + std::lround(20 * one) : 0;
    });
    panels[place.panel].posteriors[place.line] = Runs(levels);
  });
}

}  // namespace

std::vector<std::uint8_t> site_mask(const ReadGroup& group, SiteType type) {
  std::vector<std::uint8_t> mask(group.columns.size());
  for (const Index site : group.sites_of(flag_of(type))) mask[site] = 1;
  return mask;
}

std::vector<PanelLayers> read_layers(const Page& page, Task& task) {
  std::vector<PanelLayers> panels(page.panels.size());
  std::vector<LayerCollector> calls;
  calls.reserve(page.experiment.targets.size());
  for (const SiteType type : page.experiment.targets) calls.emplace_back(page, type);
  page.experiment.for_each_read<std::int8_t>(*page.experiment.signs, task,
                                             [&](Index row, std::span<const std::int8_t> signs) {
                                               for (LayerCollector& collector : calls)
                                                 collector.add(row, signs, 0);
                                             });
  for (LayerCollector& collector : calls) {
    for (std::size_t i = 0; i < panels.size(); ++i)
      panels[i].calls.push_back(std::move(collector.panels[i]));
  }

  if (layout::has_states(page.dataset)) {
    LayerCollector states(page, std::nullopt);
    layout::for_each_read_state(
        page.dataset, page.experiment, task,
        [&](Index row, std::span<const std::int8_t> values) { states.add(row, values, -1); });
    for (std::size_t i = 0; i < panels.size(); ++i) panels[i].states = std::move(states.panels[i]);
  }
  read_posteriors(page, panels, task);
  return panels;
}

}  // namespace adata::smf::figures
