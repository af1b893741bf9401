#include "smf/raw/samples.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "core/file.hpp"
#include "core/text.hpp"
#include "smf/input/barcodes.hpp"

namespace adata::smf {
namespace {

using Source = SampleClues::Source;

/// Something to be named. Equal ones are the same thing.
struct Nameable {
  std::string short_name;
  /// What could tell it from another of that name, the most telling first.
  std::vector<std::string> details;

  auto operator<=>(const Nameable&) const = default;
};

using Names = std::map<Nameable, std::string>;

/// Lengthens the names of things that share one, by just the details that tell them apart.
void tell_apart(Names::iterator first, Names::iterator last) {
  const auto count = static_cast<std::size_t>(std::distance(first, last));
  const std::string& shared = first->first.short_name;
  const std::string core = barcode_in(shared).empty() ? shared : barcode_in(shared);
  std::size_t depth = 0;
  for (auto at = first; at != last; ++at) depth = std::max(depth, at->first.details.size());

  std::vector<std::string> prefixes(count);
  for (std::size_t level = 0, distinct = 1; level < depth && distinct < count; ++level) {
    std::vector<std::string> longer = prefixes;
    auto at = first;
    for (std::string& prefix : longer) {
      const std::vector<std::string>& details = (at++)->first.details;
      if (level < details.size() && !details[level].empty())
        prefix = details[level] + (prefix.empty() ? "" : "_") + prefix;
    }
    if (const std::size_t now = std::set(longer.begin(), longer.end()).size(); now > distinct) {
      distinct = now;
      prefixes = std::move(longer);
    }
  }
  for (const std::string& prefix : prefixes) {
    const bool repeats_name = prefix.find(core) != std::string::npos &&
                              (!barcode_id_in(prefix).empty() || prefix.starts_with(core + "_R"));
    (first++)->second = prefix.empty() ? shared : repeats_name ? prefix : prefix + "_" + shared;
  }
}

/// The same name for equal things, and different names for all others.
std::vector<std::string> distinct_names(const std::vector<Nameable>& things) {
  Names names;
  for (const Nameable& thing : things) names.try_emplace(thing);
  for (auto first = names.begin(); first != names.end();) {
    const auto last = std::find_if(first, names.end(), [&](const auto& other) {
      return other.first.short_name != first->first.short_name;
    });
    tell_apart(first, last);
    first = last;
  }
  std::set<std::string> taken;
  for (auto& [thing, name] : names) {
    escape_invalid_utf8(name);
    name = unique_name(name, [&](const std::string& other) { return taken.contains(other); });
    taken.insert(name);
  }
  std::vector<std::string> in_order;
  in_order.reserve(things.size());
  for (const Nameable& thing : things) in_order.push_back(names.at(thing));
  return in_order;
}

/// Its name, the folders above it, and last its extension.
std::vector<std::string> details_of(const ReadSet& set) {
  std::vector<std::string> details{set.name};
  for (Path folder = set.path.parent_path(); folder.has_filename(); folder = folder.parent_path())
    details.push_back(folder.filename());
  details.push_back(replace_all(set.path.filename().string().substr(set.name.size()), '.', '_'));
  if (!details.back().empty()) details.back().erase(0, 1);
  return details;
}

/// The barcode in its name, or else its name less the ending that Illumina gives a mate's file.
std::string short_name_of(const ReadSet& set) {
  constexpr std::string_view kFirstMate = "_R1_001";
  if (!set.barcode.empty()) return set.barcode;
  if (set.name.size() > kFirstMate.size() &&
      (set.name.ends_with(kFirstMate) || set.name.ends_with("_R2_001")))
    return set.name.substr(0, set.name.size() - kFirstMate.size());
  return set.name.empty() ? "unknown" : set.name;
}

struct Sequenced {
  std::string bases;
  Index reads;
};

/// The bases that differ, if few enough do for `seen` to be a misreading. The indexes of a kit
/// differ in at least three, but a single bad read can be further off.
std::optional<Index> misread_bases(const Sequenced& seen, const Sequenced& index) {
  constexpr Index kMostErrorsInOneIndex = 2;
  if (seen.bases.size() != index.bases.size()) return std::nullopt;
  Index total = 0;
  Index in_this_index = 0;
  bool close = true;
  for (std::size_t i = 0; i < seen.bases.size(); ++i) {
    const char base = seen.bases[i];
    if (base == '-' || base == '+') {
      in_this_index = 0;
    } else if (base != index.bases[i] && base != 'N' && index.bases[i] != 'N') {
      ++total;
      close = ++in_this_index <= kMostErrorsInOneIndex && close;
    }
  }
  const bool stray = seen.reads == 1 && index.reads > 1 && 2 * total <= std::ssize(seen.bases);
  // The same two errors are never made in a tenth of the reads.
  const bool is_common = total > 1 && seen.reads > 2 && 10 * seen.reads > index.reads;
  return (close && !is_common) || stray ? std::optional(total) : std::nullopt;
}

/// For each index as it was sequenced, the index that it is a misreading of, or itself. `reads`
/// counts the reads of each. Empty if they are too varied to be samples' indexes.
std::map<std::string, std::string> correct_indexes(const std::map<std::string, Index>& reads) {
  constexpr std::size_t kMostIndexes = 1536;
  std::vector<Sequenced> all;
  all.reserve(reads.size());
  for (const auto& [bases, count] : reads) all.push_back({bases, count});
  // One with an N would match too much to stand for others.
  std::ranges::stable_sort(all, {}, [](const Sequenced& one) {
    return std::pair(std::ranges::count(one.bases, 'N'), -one.reads);
  });

  std::vector<const Sequenced*> indexes;
  std::map<std::string, std::string> corrected;
  for (const Sequenced& seen : all) {
    const Sequenced* nearest = &seen;
    Index least = std::numeric_limits<Index>::max();
    for (const Sequenced* index : indexes) {
      const Index errors = misread_bases(seen, *index).value_or(least);
      if (errors >= least) continue;
      least = errors;
      nearest = index;
    }
    if (nearest == &seen) indexes.push_back(&seen);
    if (indexes.size() > kMostIndexes) return {};
    corrected[seen.bases] = nearest->bases;
  }
  return corrected;
}

void correct_index_errors(std::vector<ReadOrigin>& origins) {
  std::map<std::size_t, std::map<std::string, Index>> by_file;
  for (const ReadOrigin& origin : origins) {
    if (origin.clues.source == Source::Index)
      by_file[origin.clues.file][origin.clues.barcode] += origin.reads;
  }
  std::map<std::size_t, std::map<std::string, std::string>> corrected;
  for (const auto& [file, reads] : by_file) corrected[file] = correct_indexes(reads);
  for (ReadOrigin& origin : origins) {
    SampleClues& clues = origin.clues;
    if (clues.source != Source::Index) continue;
    clues.barcode = corrected[clues.file][clues.barcode];
    if (clues.barcode.empty()) clues.source = Source::None;
  }
}

/// The declared samples that several barcodes have. Such an SM names a run, as dorado's did before
/// version 1.1. Index sequences do not count, as one Illumina sample often has several.
std::set<std::string> shared_among_barcodes(const std::vector<SampleClues>& all) {
  std::map<std::string, std::string> barcodes;
  std::set<std::string> shared;
  for (const SampleClues& clues : all) {
    if (clues.declared.empty() || (clues.source != Source::Name && clues.source != Source::File))
      continue;
    if (barcodes.try_emplace(clues.declared, clues.barcode).first->second != clues.barcode)
      shared.insert(clues.declared);
  }
  return shared;
}

Nameable sample_of(const ReadOrigin& origin, const ReadSet& set,
                   const std::set<std::string>& shared) {
  const SampleClues& clues = origin.clues;
  // Since 1.1, dorado's SM is the barcode, which every run has.
  const bool is_barcode = is_bare_barcode(clues.declared);
  if (!clues.declared.empty() && !is_barcode && !shared.contains(clues.declared) &&
      clues.barcode != kUnclassified)
    return {clues.declared};

  const bool is_shorter =
      is_barcode && (clues.source == Source::None || barcode_in(origin.barcode) == clues.declared);
  // Runs that were merged into one file may have used the same barcodes.
  Nameable sample{is_shorter ? clues.declared : origin.barcode,
                  {origin.barcode, is_barcode ? "" : clues.declared,
                   clues.source == Source::Name ? clues.library : ""}};
  std::ranges::copy(details_of(set), std::back_inserter(sample.details));
  return sample;
}

}  // namespace

void name_samples(std::vector<ReadOrigin>& origins, const std::vector<SampleClues>& in_headers,
                  const std::vector<Path>& files, Summary& summary) {
  std::vector<ReadSet> sets;
  std::vector<Nameable> named_files;
  for (const Path& file : files) {
    const ReadSet& set = sets.emplace_back(read_set_of(file));
    named_files.push_back({short_name_of(set), details_of(set)});
  }
  const std::vector<std::string> file_names = distinct_names(named_files);

  correct_index_errors(origins);
  std::vector<SampleClues> in_reads;
  for (ReadOrigin& origin : origins) {
    const SampleClues& clues = in_reads.emplace_back(origin.clues);
    const bool is_tagged = clues.source == Source::Name || clues.source == Source::Index;
    origin.barcode = is_tagged ? clues.barcode : file_names[clues.file];
    escape_invalid_utf8(origin.barcode);
  }

  // Headers and reads are judged apart, as they may spell one barcode in two ways: barcode01 and
  // kit_barcode01.
  std::set<std::string> shared = shared_among_barcodes(in_headers);
  shared.merge(shared_among_barcodes(in_reads));
  std::vector<Nameable> samples;
  samples.reserve(origins.size());
  for (const ReadOrigin& origin : origins)
    samples.push_back(sample_of(origin, sets[origin.clues.file], shared));
  const std::vector<std::string> names = distinct_names(samples);
  for (std::size_t i = 0; i < origins.size(); ++i) origins[i].sample = names[i];

  if (!shared.empty()) {
    summary.info(Code::Interpreted, "obs/Sample",
                 "several barcodes have the SM " + list_names({shared.begin(), shared.end()}) +
                     ", so each is a sample of its own; [[sample_sheet]] can pool them");
  }
}

}  // namespace adata::smf
