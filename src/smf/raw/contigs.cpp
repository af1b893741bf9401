#include "smf/raw/contigs.hpp"

#include <fmt/format.h>

#include "adata/error.hpp"
#include "core/text.hpp"

namespace adata::smf {
namespace {

RecordName name_for(const std::string& contig, Modality modality) {
  return modality == Modality::Conversion ? parse_record_name(contig) : RecordName{contig};
}

}  // namespace

Contigs::Contigs(const AlignmentFile& file, Modality modality) : file_(file.path().string()) {
  for (const auto& [name, length] : file.contigs())
    contigs_.push_back({name_for(name, modality), length});
}

std::map<int, std::vector<Range>> Contigs::spans_of(const std::vector<Region>& regions) const {
  std::map<std::string_view, std::vector<Range>> by_name;
  for (const Region& region : regions) by_name[region.contig].push_back(region.span);
  std::map<int, std::vector<Range>> spans;
  for (int i = 0; i < std::ssize(contigs_); ++i) {
    if (const auto own = by_name.find(contigs_[i].name.reference); own != by_name.end())
      spans[i] = own->second;
  }
  return spans;
}

void Contigs::find_in(const Fasta* fasta, int number) {
  Contig& contig = contigs_[number];
  const std::string& name = contig.name.reference;
  if (!contig.fasta_record.empty() || (fasta == nullptr && !contig.name.is_derived)) return;
  if (fasta == nullptr) {
    throw Error(Code::WrongFormat, {file_, name},
                "its reads are aligned to converted records, which hide the original bases",
                "Pass [[fasta]]");
  }
  const std::string record = fasta_record_for(*fasta, name);
  const std::optional<Index> length = fasta->length_of(record);
  if (length != contig.length) {
    throw Error(Code::Mismatch, {fasta->path().string(), name},
                length ? fmt::format("has {}, but {} in {}", counted(*length, "base"),
                                     with_commas(contig.length), file_)
                       : "is not there, but has reads in " + file_,
                parse_record_name(name).is_derived
                    ? "For reads on converted records, pass [[modality=conversion]]"
                    : "Give the FASTA that the reads were aligned to");
  }
  contig.fasta_record = record;
}

std::string fasta_record_for(const Fasta& fasta, const std::string& reference) {
  return fasta.length_of(reference) ? reference : reference + std::string(kUnconvertedSuffix);
}

void References::add(const AlignmentFile& file, Modality modality) {
  for (const auto& [contig, length] : file.contigs()) {
    const std::string name = name_for(contig, modality).reference;
    if (const Index* known = lengths.find(name); known != nullptr && *known != length) {
      throw Error(
          Code::Mismatch, {file.path().string(), contig},
          fmt::format("has {} here and {} elsewhere", counted(length, "base"), with_commas(*known)),
          "Align all reads to one reference");
    }
    lengths.set(name, length);
    if (file.is_cram()) in_crams.insert(contig);
  }
}

std::set<std::string> References::fasta_records(const std::vector<Region>& regions) const {
  std::set<std::string> records = in_crams;
  for (const Region& region : regions)
    records.insert({region.contig, region.contig + std::string(kUnconvertedSuffix)});
  return records;
}

}  // namespace adata::smf
