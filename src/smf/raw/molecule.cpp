#include "smf/raw/molecule.hpp"

#include <algorithm>

#include "adata/error.hpp"
#include "core/text.hpp"
#include "smf/raw/tag_columns.hpp"

namespace adata::smf {
namespace {

using Mates = std::vector<AlignedRead>;

bool has_flag(const AlignedRead& read, int flag) { return (read.record.core.flag & flag) != 0; }

const char* pair_state_of(const Mates& mates) {
  const AlignedRead& first = mates.front();
  if (!has_flag(first, BAM_FPAIRED)) return "single";
  if (mates.size() == 2) return has_flag(first, BAM_FPROPER_PAIR) ? "proper_pair" : "discordant";
  return has_flag(first, BAM_FMUNMAP) || has_flag(first, BAM_FPROPER_PAIR) ? "singleton"
                                                                           : "discordant";
}

/// Empty, at the molecule's end, if there is none.
Range longest_gap(const Mates& mates) {
  std::vector<Range> parts;
  for (const AlignedRead& mate : mates)
    parts.insert(parts.end(), mate.sequenced.begin(), mate.sequenced.end());
  std::ranges::sort(parts, {}, &Range::begin);
  Range longest{0, 0};
  Index reached = parts.front().end;
  for (const Range part : parts) {
    if (part.begin - reached > longest.size()) longest = {reached, part.begin};
    reached = std::max(reached, part.end);
  }
  return longest.empty() ? Range{reached, reached} : longest;
}

MoleculeFacts measure(const Mates& mates, const Contig& contig) {
  MoleculeFacts facts{.name = molecule_name(mates.front().record),
                      .pair_state = pair_state_of(mates),
                      .span = mates.front().span,
                      .unsequenced = longest_gap(mates),
                      .reference_length = contig.length,
                      .read_quality = median_quality(mates),
                      .mapping_quality = mates.front().record.core.qual};
  for (const AlignedRead& mate : mates) {
    facts.span = {std::min(facts.span.begin, mate.span.begin),
                  std::max(facts.span.end, mate.span.end)};
    facts.read_length += std::ssize(mate.sequence);
    facts.mapped_length += mate.mapped_length;
    facts.mapping_quality = std::min<Index>(facts.mapping_quality, mate.record.core.qual);
    facts.longest_insertion = std::max(facts.longest_insertion, mate.longest_insertion);
    facts.longest_deletion = std::max(facts.longest_deletion, mate.longest_deletion);
  }
  return facts;
}

/// On the molecule's own strand, or on both if it has calls there.
void count_whole_read_sites(Molecule& molecule) {
  const std::span<const Call> calls = molecule.calls;
  const std::string_view reference = molecule.reference;
  MoleculeFacts& facts = molecule.facts;
  const bool both = std::string_view(facts.both_strands) != "none";
  for (const std::int32_t i : called_offsets(calls)) {
    if (i == 0 || i + 1 == std::ssize(calls)) continue;
    const char base = reference[i];
    const bool on_bottom = base == 'G' || base == 'T';
    if (!both && strand_of(on_bottom) != facts.strand) continue;
    const auto add = [&](SiteType type) {
      SiteCount& count = facts.site_counts.at(static_cast<std::size_t>(type));
      ++count.called;
      count.modified += calls[i] > kCertain / 2 ? 1 : 0;
    };
    if (base == 'A' || base == 'T') {
      add(SiteType::A);
    } else if (base == 'C' || base == 'G') {
      add(SiteType::C);
      add(on_bottom ? type_of_c(reference[i + 1] == 'C', reference[i - 1] == 'C')
                    : type_of_c(reference[i - 1] == 'G', reference[i + 1] == 'G'));
    }
  }
}

Strand aligned_strand(const AlignedRead& first) {
  return strand_of(has_flag(first, BAM_FREVERSE) !=
                   (has_flag(first, BAM_FPAIRED) && has_flag(first, BAM_FREAD2)));
}

/// Nothing if the tags are stale, and no calls if there are none to use.
std::optional<BaseMods> mods_of(const AlignedRead& mate, const DecodingRules& rules) {
  const bam1_t& record = mate.record;
  const bool draft_names = text_tag(record, "MM").empty();
  const std::string_view mm = text_tag(record, draft_names ? "Mm" : "MM");
  if (mm.empty()) return BaseMods{};
  // Without MN, a hard clip is the only sign that the tags describe a longer sequence.
  const std::uint8_t* stated_length = bam_aux_get(&record, "MN");
  if (stated_length != nullptr ? bam_aux2i(stated_length) != std::ssize(mate.sequence)
                               : mate.hard_clipped)
    return std::nullopt;

  const std::uint8_t* ml = bam_aux_get(&record, draft_names ? "Ml" : "ML");
  constexpr std::size_t kArrayHeader = 6;
  Scores scores;
  if (ml != nullptr) {
    if (ml[0] != 'B' || (ml[1] != 'C' && bam_auxB_len(ml) > 0)) return std::nullopt;
    scores = std::span(ml + kArrayHeader, bam_auxB_len(ml));
  }
  return decode_base_mods(mm, scores, mate.sequence, has_flag(mate, BAM_FREVERSE), rules.mod_codes);
}

/// Notes which bases and strands the direct calls are on, and refuses a molecule that has none.
std::optional<SkipReason> settle_direct_strands(Molecule& molecule, const AlignedRead& first,
                                                const CalledBases& called) {
  const auto [on_a, on_c, both_a, both_c] = called;
  molecule.calls_a = on_a;
  molecule.calls_c = on_c;
  if (both_a || both_c) molecule.facts.both_strands = !both_c ? "A" : !both_a ? "C" : "A+C";
  // Where A is called it is the enzyme's mark, and so decides.
  molecule.facts.strand = (on_a ? both_a : both_c) ? Strand::Both : aligned_strand(first);
  if (std::ranges::all_of(molecule.calls, [](Call call) { return call == kNoCall; }))
    return "no_calls";
  return std::nullopt;
}

class MoleculeDecoder {
 public:
  MoleculeDecoder(Mates& mates, const Contig& contig, const DecodingRules& rules)
      : mates_(mates),
        contig_(contig),
        rules_(rules),
        molecule_{measure(mates_, contig)},
        span_(molecule_.facts.span) {
    molecule_.calls.assign(span_.size(), kNoCall);
  }

  std::variant<Molecule, SkipReason> decode() {
    if (!find_reference()) return "no_reference";
    if (rules_.fasta != nullptr && is_unlike_reference()) return "unlike_reference";
    if (rules_.modality == Modality::Deaminase) call_deamination();
    if (rules_.modality == Modality::Conversion) call_conversion();
    if (rules_.modality == Modality::Direct) {
      if (const auto reason = call_from_tags()) return *reason;
    }
    if (rules_.counts_sites) count_whole_read_sites(molecule_);
    for (const std::string& tag : rules_.tags) {
      std::string& value = molecule_.facts.tags.emplace_back(typed_tag(mates_.front().record, tag));
      if (value.empty()) value = typed_tag(mates_.back().record, tag);
    }
    return std::move(molecule_);
  }

 private:
  /// Calls `visit(offset in the span, position in SEQ)` for each aligned base. So that the loop is
  /// vectorised, `visit` should hold its pointers by value, and not branch.
  template <class Visit>
  void for_each_base(const AlignedRead& mate, Visit visit) const {
    for (const AlignedRead::Match match : mate.matches) {
      const Index first = match.reference - span_.begin;
      for (Index i = 0; i < match.length; ++i) visit(first + i, match.query + i);
    }
  }

  bool find_reference() {
    std::string& reference = molecule_.reference;
    reference = contig_.fasta_record.empty() ? std::string(span_.size(), 'N')
                                             : rules_.fasta->bases(contig_.fasta_record, span_);
    for (AlignedRead& mate : mates_) {
      if (contig_.fasta_record.empty()) {
        const std::optional<std::string> own = mate.reference_from_md();
        if (!own) return false;
        std::ranges::copy(*own, reference.begin() + (mate.span.begin - span_.begin));
      }
      if (mate.sequence.find('=') == std::string::npos) continue;
      for_each_base(mate, [&](Index at, Index query) {
        if (mate.sequence[query] == '=') mate.sequence[query] = reference[at];
      });
    }
    return true;
  }

  /// No chemistry turns a purine into a pyrimidine or back. Half the bases of an unrelated sequence
  /// differ in that way, and a few in a hundred of a noisy read's, so the line is drawn halfway.
  bool is_unlike_reference() const {
    constexpr Index kFewestToJudge = 20;
    const auto ring_of = [](char base) -> std::uint8_t {
      return (base == 'C') + (base == 'T') + 2 * ((base == 'A') + (base == 'G'));
    };
    std::uint32_t both = 0;
    std::uint32_t unlike = 0;
    for (const AlignedRead& mate : mates_) {
      for_each_base(mate, [&, reference = molecule_.reference.data(), read = mate.sequence.data()](
                              Index at, Index query) {
        const std::uint8_t own = ring_of(reference[at]);
        const std::uint8_t seen = ring_of(read[query]);
        both += static_cast<int>(own != 0) & static_cast<int>(seen != 0);
        unlike += static_cast<int>((own | seen) == 3);
      });
    }
    return both >= kFewestToJudge && 4 * Index{unlike} > both;
  }

  /// DAF-seq pipelines write a deaminated C as Y, and on the bottom strand a G as R. An MD tag may
  /// count either as a match, which puts it in the reference.
  void resolve_ambiguity_codes() {
    for (AlignedRead& mate : mates_) {
      if (mate.sequence.find('Y') == std::string::npos &&
          mate.sequence.find('R') == std::string::npos)
        continue;
      mate.sequence = replace_all(replace_all(std::move(mate.sequence), 'Y', 'T'), 'R', 'A');
      std::string& reference = molecule_.reference;
      if (rules_.fasta == nullptr)
        reference = replace_all(replace_all(std::move(reference), 'Y', 'C'), 'R', 'G');
    }
  }

  /// Where mates overlap, a call beats none, and unequal calls leave none. Probabilities on the
  /// same side of one half count as equal, and give their mean.
  template <class CallAt>
  void add_calls(const AlignedRead& mate, CallAt call_at) {
    Call* calls = molecule_.calls.data();
    if (&mate == &mates_.front())
      return for_each_base(mate, [=](Index at, Index query) { calls[at] = call_at(at, query); });
    for_each_base(mate, [&](Index at, Index query) {
      const Call call = call_at(at, query);
      if (call == kNoCall) return;
      const bool agree = (calls[at] > kCertain / 2) == (call > kCertain / 2);
      calls[at] = calls[at] == kNoCall ? call : agree ? (calls[at] + call) / 2 : kNoCall;
    });
  }

  /// Only where the reference has the target base, so that a native T is never taken for a changed
  /// C.
  void call_changes(const Conversion& change, Call if_changed) {
    const bool bottom = molecule_.facts.strand == Strand::Bottom;
    const char base = bottom ? complement(change.base) : change.base;
    const char becomes = bottom ? complement(change.becomes) : change.becomes;
    const Call if_kept = kCertain - if_changed;
    for (const AlignedRead& mate : mates_) {
      add_calls(mate,
                [=, reference = molecule_.reference.data(), read = mate.sequence.data()](
                    Index at, Index query) -> Call {
                  const Call call = read[query] == base      ? if_kept
                                    : read[query] == becomes ? if_changed
                                                             : kNoCall;
                  return reference[at] == base ? call : kNoCall;
                });
    }
    (change.base == 'A' ? molecule_.calls_a : molecule_.calls_c) = true;
  }

  StrandEvidence strand_evidence(const Conversion& change) const {
    const char bottom_base = complement(change.base);
    const char bottom_becomes = complement(change.becomes);
    std::vector<StrandVote> votes;
    for (const AlignedRead& mate : mates_) {
      for_each_base(mate, [&](Index at, Index query) {
        const char base = molecule_.reference[at];
        const char seen = mate.sequence[query];
        if (base == seen) return;
        const bool top = base == change.base && seen == change.becomes;
        if (top || (base == bottom_base && seen == bottom_becomes))
          votes.push_back({span_.begin + at, top});
      });
    }
    if (mates_.size() > 1) std::ranges::sort(votes);
    votes.erase(std::unique(votes.begin(), votes.end()), votes.end());
    return weigh_votes(votes);
  }

  void call_deamination() {
    constexpr Conversion kDeamination{"", 'C', 'T'};
    resolve_ambiguity_codes();
    const StrandEvidence& evidence = molecule_.facts.evidence = strand_evidence(kDeamination);
    molecule_.facts.strand = strand_of(evidence.bottom > evidence.top);
    if (evidence.bottom != evidence.top) return call_changes(kDeamination, kCertain);
    if (evidence.top > 0) return;
    // No change at all is a molecule that was protected throughout, and to drop those would make
    // the chromatin seem more open. It reads the same on either strand, and the orientation shares
    // them out evenly.
    constexpr Index kLeastSites = 10;
    molecule_.facts.strand = aligned_strand(mates_.front());
    const char site = molecule_.facts.strand == Strand::Top ? 'C' : 'G';
    if (std::ranges::count(molecule_.reference, site) >= kLeastSites)
      call_changes(kDeamination, kCertain);
  }

  void call_conversion() {
    if (!contig_.name.is_derived && rules_.conversion == nullptr) {
      throw UsageError(
          "[[conversion_types]] names several, but reads on plain contigs can have only one",
          "Name one, or align to the FASTA of `adata smf reference`");
    }
    const Conversion* conversion =
        contig_.name.is_derived ? contig_.name.conversion : rules_.conversion;
    molecule_.facts.dataset = conversion != nullptr ? conversion->name : "unconverted";
    if (conversion == nullptr) return;
    molecule_.facts.strand =
        strand_of(contig_.name.is_derived ? contig_.name.bottom : is_bisulfite_bottom(*conversion));
    call_changes(*conversion, 0);
  }

  /// Bismark says so in XG, and bwa-meth and BISCUIT in YD.
  bool is_bisulfite_bottom(const Conversion& conversion) const {
    const bam1_t& record = mates_.front().record;
    if (const std::string_view genome = text_tag(record, "XG"); genome == "CT" || genome == "GA")
      return genome == "GA";
    if (const std::uint8_t* tag = bam_aux_get(&record, "YD");
        tag != nullptr && (*tag == 'A' || *tag == 'Z')) {
      if (tag[1] == 'f' || tag[1] == 'r') return tag[1] == 'r';
    }
    const StrandEvidence evidence = strand_evidence(conversion);
    return evidence.bottom > evidence.top;
  }

  std::optional<SkipReason> call_from_tags() {
    CalledBases called;
    for (const AlignedRead& mate : mates_) {
      const std::optional<BaseMods> mods = mods_of(mate, rules_);
      if (!mods) return "stale_tags";
      if (mods->calls.empty()) continue;
      add_calls(mate, [&](Index /*at*/, Index query) { return mods->calls[query]; });
      called |= mods->called;
    }
    return settle_direct_strands(molecule_, mates_.front(), called);
  }

  Mates& mates_;
  const Contig& contig_;
  const DecodingRules& rules_;
  Molecule molecule_;
  Range span_;
};

}  // namespace

Modality given_modality(const Options& options) {
  if (options.modality) return *options.modality;
  throw UsageError("the modality is not set", "Pass [[modality=direct]], conversion or deaminase");
}

DecodingRules decoding_rules(Modality modality, const RawOptions& options, const Fasta* fasta) {
  const std::vector<ConversionType>& types = options.conversion_types;
  const ConversionType first = (types.empty() ? RawOptions().conversion_types : types).front();
  return {modality,
          options.mod_codes,
          types.size() > 1 ? nullptr : &conversion_of(first),
          options.already_demuxed,
          fasta,
          *options.tags};
}

std::variant<Molecule, SkipReason> decode_molecule(std::vector<AlignedRead>& mates,
                                                   const Contig& contig,
                                                   const DecodingRules& rules) {
  return MoleculeDecoder(mates, contig, rules).decode();
}

std::variant<Molecule, SkipReason> decode_along_read(const AlignedRead& read,
                                                     const DecodingRules& rules) {
  std::optional<BaseMods> mods = mods_of(read, rules);
  if (!mods) return "stale_tags";
  const Index length = std::ssize(read.sequence);
  Molecule molecule;
  molecule.calls = std::move(mods->calls);
  molecule.reference = read.sequence;
  molecule.facts.span = {0, length};
  molecule.facts.unsequenced = {length, length};
  if (const auto reason = settle_direct_strands(molecule, read, mods->called)) return *reason;
  return molecule;
}

}  // namespace adata::smf
