#include "smf/options/forms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <span>

#include "core/text.hpp"
#include "smf/options/literals.hpp"
#include "smf/options/size_classes.hpp"

namespace adata::smf {
namespace {

using Kind = OptionInfo::Kind;
using Texts = std::vector<std::string>;

constexpr double kLargestNumber = 1e15;

template <class T>
std::optional<T> only_if(bool is_sound, T value) {
  return is_sound ? std::optional(std::move(value)) : std::nullopt;
}

/// NaN, which passes no comparison, if the text is no number.
double number_in(const std::string& text) { return parse_decimal(text).value_or(NAN); }

std::string with_commas_between(const auto& items) { return fmt::to_string(fmt::join(items, ",")); }

/// Both limits are included.
Form<double> number_within(Bounds limits, std::string wanted, std::optional<double> none) {
  return {Kind::Number, std::move(wanted),
          [limits](const std::string& text) {
            const double value = number_in(text);
            return only_if(limits.contains(value), value);
          },
          [](double value) { return value == kNoLimit ? "" : fmt::to_string(value); }, none};
}

template <class Enum>
Form<Enum> one_of(std::span<const std::string_view> names) {
  return {Kind::Text,
          fmt::format("{} or {}", fmt::join(names.first(names.size() - 1), ", "), names.back()),
          [names](const std::string& text) {
            const auto found = std::ranges::find(names, lower_case(text), lower_case);
            return only_if(found != names.end(), static_cast<Enum>(found - names.begin()));
          },
          [names](Enum value) {
            const auto position = static_cast<std::size_t>(value);
            return position < names.size() ? std::string(names[position]) : "?";
          }};
}

Form<std::string> word_like(const char* pattern) {
  const auto parse = [pattern](const std::string& word) {
    return only_if(std::regex_match(word, std::regex(pattern)), word);
  };
  return {Kind::Text, "", parse, std::identity()};
}

/// Lets `word` stand for `value` too.
template <class T>
Form<T> with_word(Form<T> form, const char* word, const T& value) {
  form.parse = [parse = form.parse, word, value](const std::string& text) {
    const Texts items = items_of(lower_case(text)).value_or(Texts());
    return std::ranges::count(items, word) > 0 ? value : parse(text);
  };
  return form;
}

/// Repeats are dropped.
template <class T>
Form<std::vector<T>> list_of(const Form<T>& item, std::string wanted) {
  const auto parse = [item](const std::string& text) -> std::optional<std::vector<T>> {
    const std::optional<Texts> words = items_of(text);
    if (!words) return std::nullopt;
    std::vector<T> values;
    for (const std::string& word : *words) {
      if (is_none(word)) continue;
      const std::optional<T> value = item.parse(word);
      if (!value) return std::nullopt;
      if (std::ranges::count(values, *value) == 0) values.push_back(*value);
    }
    return values;
  };
  const auto write = [item](const std::vector<T>& values) {
    Texts words;
    std::ranges::transform(values, std::back_inserter(words), item.write);
    return with_commas_between(words);
  };
  return {Kind::List, std::move(wanted), parse, write, std::vector<T>()};
}

template <class Enum>
Form<std::vector<Enum>> some_of(std::span<const std::string_view> names) {
  return list_of(one_of<Enum>(names), fmt::format("any of {}", fmt::join(names, ", ")));
}

/// The items, cut further at any punctuation, as in accessible=60 or 0.8 0.2.
Texts words_of(const std::string& text) {
  Texts words;
  for (const std::string& item : items_of(text).value_or(Texts{"?"})) {
    for (std::string& word : split_trimmed(item, " \t=:,;"))
      if (!word.empty()) words.push_back(std::move(word));
  }
  return words;
}

/// `N` chances above 0 and below 1.
template <std::size_t N>
std::optional<std::array<double, N>> chances_in(const std::string& text) {
  const Texts words = words_of(text);
  if (words.size() != N) return std::nullopt;
  std::array<double, N> chances{};
  std::ranges::transform(words, chances.begin(), number_in);
  return only_if(std::ranges::all_of(chances, [](double p) { return p > 0 && p < 1; }), chances);
}

/// The same, of which each pair adds up to 1.
template <std::size_t N>
std::optional<std::array<double, N>> distributions_in(const std::string& text) {
  const auto chances = chances_in<N>(text);
  for (std::size_t i = 0; chances && i < N; i += 2) {
    if (std::abs((*chances)[i] + (*chances)[i + 1] - 1) > 1e-6) return std::nullopt;
  }
  return chances;
}

}  // namespace

bool is_none(const std::string& text) {
  return text.empty() || lower_case(text) == "none" || lower_case(text) == "null";
}

std::string text_of(const Bounds& bounds) {
  if (bounds == Bounds()) return "";
  return fmt::format("{},{}", bounds.low == -kNoLimit ? "none" : fmt::to_string(bounds.low),
                     bounds.high == kNoLimit ? "none" : fmt::to_string(bounds.high));
}

namespace forms {

Form<bool> truth() {
  const auto parse = [](const std::string& text) {
    constexpr std::array<std::string_view, 6> kTrue{"true", "t", "yes", "y", "on", "1"};
    constexpr std::array<std::string_view, 6> kFalse{"false", "f", "no", "n", "off", "0"};
    const bool is_true = std::ranges::count(kTrue, lower_case(text)) > 0;
    return only_if(is_true || std::ranges::count(kFalse, lower_case(text)) > 0, is_true);
  };
  return {Kind::Truth, "true or false", parse, [](bool on) { return fmt::to_string(on); }, false};
}

Form<std::string> sample_name() { return {Kind::Text, "a name", std::identity(), std::identity()}; }

Form<std::string> text() { return {Kind::Text, "a name", std::identity(), std::identity(), ""}; }

Form<std::string> experiment_name() {
  return {Kind::Text, "a name",
          [](const std::string& text) { return is_none(text) && text != "none" ? "" : text; },
          std::identity()};
}

Form<Path> path() {
  return {Kind::File, "a path", [](const std::string& text) { return Path(text); },
          [](const Path& value) { return value.string(); }, Path()};
}

Form<std::string> regions() {
  return {Kind::File, "a BED file or regions", std::identity(), std::identity(), ""};
}

Form<double> number(std::optional<double> none) {
  return number_within({0, kLargestNumber}, "a number of 0 or more, such as 1000 or 0.5", none);
}

Form<double> share(std::optional<double> none) {
  return number_within({0, 1}, "a number from 0 to 1", none);
}

Form<double> posterior() {
  // A lower limit would put a base in both states, and a higher one no base in either.
  return number_within({0.5, std::nextafter(1.0, 0.0)}, "a number from 0.5 to under 1", {});
}

Form<Index> whole(Index least, Index most, std::optional<Index> none) {
  const auto parse = [least, most](const std::string& text) -> std::optional<Index> {
    const double value = number_in(text);
    if (value == std::floor(value) && value >= static_cast<double>(least) &&
        value <= static_cast<double>(most))
      return static_cast<Index>(value);
    return std::nullopt;
  };
  return {Kind::Number, "a whole number from " + with_commas(least) + " to " + with_commas(most),
          parse, [](Index value) { return fmt::to_string(value); }, none};
}

Form<Bounds> bounds() {
  const auto parse = [](const std::string& text) -> std::optional<Bounds> {
    const Texts ends = items_of(text).value_or(Texts{"?"});
    if (ends.size() != 2)
      return only_if(ends.size() < 2 && std::ranges::all_of(ends, is_none), Bounds());
    const Bounds value{is_none(ends[0]) ? -kNoLimit : number_in(ends[0]),
                       is_none(ends[1]) ? kNoLimit : number_in(ends[1])};
    return only_if(value.low <= value.high, value);
  };
  return {Kind::Interval, "a minimum and a maximum, such as 100,none", parse, text_of, Bounds()};
}

Form<Texts> names() { return list_of(text(), "names with commas between them"); }

Form<Texts> tags() {
  return list_of(word_like("[A-Za-z0-9]{2}"), "tags of two characters, such as HP,PS");
}

Form<Texts> mod_codes() {
  return list_of(word_like("[A-Za-z]|[0-9]{1,9}"),
                 "MM's letters or ChEBI numbers, such as a,m,21839");
}

Form<Modality> modality() { return one_of<Modality>(kModalityNames); }
Form<TransitionModel> transition_model() { return one_of<TransitionModel>(kTransitionModelNames); }
Form<FitStrategy> fit_strategy() { return one_of<FitStrategy>(kFitStrategyNames); }
Form<ColumnLayout> column_layout() { return one_of<ColumnLayout>(kColumnLayoutNames); }
Form<TrackFeature> track_feature() { return one_of<TrackFeature>(kTrackFeatureNames); }

Form<std::vector<SiteType>> site_types() { return some_of<SiteType>(kSiteTypeNames); }

Form<std::vector<ConversionType>> conversion_types() {
  return some_of<ConversionType>(kConversionTypeNames);
}

Form<AutocorrelationNorm> autocorrelation_norm() {
  // smftools' word for it.
  return with_word(one_of<AutocorrelationNorm>(kAutocorrelationNormNames), "pearson",
                   AutocorrelationNorm::Mean);
}

Form<std::vector<PairStatistic>> pair_statistics() {
  using enum PairStatistic;
  auto form = with_word(some_of<PairStatistic>(kPairStatisticNames), "all",
                        {Pearson, BinaryCovariance, ChiSquared, RelativeRisk});
  form.wanted += ", or all";
  return form;
}

Form<std::array<double, 2>> emissions() {
  const auto parse = [](const std::string& text) {
    // smftools gives each state's chances of a 0 and of a 1.
    const auto rows = distributions_in<4>(text);
    const auto ones = rows ? std::array{(*rows)[1], (*rows)[3]} : chances_in<2>(text);
    // Equal ones could never be told apart.
    return ones && (*ones)[0] != (*ones)[1] ? ones : std::nullopt;
  };
  return {Kind::List, "each state a different chance of a 1, such as 0.8,0.2", parse,
          with_commas_between<std::array<double, 2>>};
}

Form<std::array<double, 2>> start_chances() {
  return {Kind::List, "two chances above 0 that add up to 1, such as 0.5,0.5", distributions_in<2>,
          with_commas_between<std::array<double, 2>>};
}

Form<std::array<double, 4>> transition_chances() {
  return {Kind::List,
          "two rows of chances above 0 that each add up to 1, such as [[0.8,0.2],[0.2,0.8]]",
          distributions_in<4>, with_commas_between<std::array<double, 4>>};
}

Form<std::map<FeatureGroup, Index>> merge_gaps() {
  using Gaps = std::map<FeatureGroup, Index>;
  const auto parse = [](const std::string& text) -> std::optional<Gaps> {
    const Texts words = words_of(text);
    Gaps gaps;
    for (std::size_t i = 0; i < words.size(); i += 2) {
      // smftools takes None for its default layer.
      const auto group =
          words[i] == "None" ? FeatureGroup::Accessible : feature_group_named(words[i]);
      const double gap = i + 1 < words.size() ? number_in(words[i + 1]) : NAN;
      if (!group || !(gap >= 0 && gap <= kLargestNumber)) return std::nullopt;
      gaps[*group] = static_cast<Index>(gap);
    }
    return gaps;
  };
  const auto write = [](const Gaps& gaps) {
    Texts items;
    for (const auto& [group, gap] : gaps)
      items.push_back(fmt::format("{}={}", name_of(group), gap));
    std::ranges::sort(items);
    return with_commas_between(items);
  };
  return {Kind::List, "groups and gaps, such as accessible=60,footprint=10, or none", parse, write,
          Gaps()};
}

Form<std::vector<FeatureSet>> feature_sets() {
  return {Kind::Text, "classes by group", parse_feature_sets, feature_sets_as_text,
          std::vector<FeatureSet>()};
}

}  // namespace forms
}  // namespace adata::smf
