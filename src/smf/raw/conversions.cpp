#include "adata/smf/raw/conversions.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "adata/smf/input/fasta.hpp"
#include "adata/smf/sites.hpp"
#include "adata/smf/stages.hpp"

namespace adata::smf {
namespace {

std::string suffix_of(const Conversion& conversion, bool bottom) {
  return reference_strand(fmt::format("_{}", conversion.name), bottom);
}

class FastaWriter {
 public:
  explicit FastaWriter(const Path& path) : file_(path, O_WRONLY | O_CREAT) {}

  /// The bottom strand keeps top-strand coordinates: it is converted, not reverse-complemented.
  void add(const std::string& name, std::string_view bases, char from, char to) {
    constexpr std::size_t kLineLength = 80;
    pending_ += fmt::format(">{}\n", name);
    for (std::size_t at = 0; at < bases.size(); at += kLineLength) {
      pending_ += replace_all(std::string(bases.substr(at, kLineLength)), from, to) + '\n';
      if (pending_.size() > kMiB) flush();
    }
    flush();
    ++records_;
  }

  Index records() const { return records_; }

 private:
  void flush() {
    file_.write(std::exchange(written_, written_ + pending_.size()), text_bytes(pending_));
    pending_.clear();
  }

  File file_;
  std::string pending_;
  std::uint64_t written_ = 0;
  Index records_ = 0;
};

}  // namespace

const Conversion& conversion_named(const std::string& name) {
  for (const Conversion& conversion : kConversions) {
    if (lower_case(conversion.name) == lower_case(name)) return conversion;
  }
  throw UsageError("'" + name + "' is no conversion type", "Choose from 5mC, 6mA");
}

RecordName parse_record_name(const std::string& name) {
  const auto stem = [&](std::string_view suffix) {
    return name.substr(0, name.size() - suffix.size());
  };
  if (name.ends_with(kUnconvertedSuffix)) return {stem(kUnconvertedSuffix), true};
  for (const Conversion& conversion : kConversions) {
    for (const bool bottom : {false, true}) {
      const std::string suffix = suffix_of(conversion, bottom);
      if (name.ends_with(suffix)) return {stem(suffix), true, &conversion, bottom};
    }
  }
  return {name};
}

Index write_converted_reference(const Path& fasta, const std::vector<std::string>& conversions,
                                const Path& output, bool overwrite, Context& context) {
  std::set<const Conversion*> chosen;
  for (const std::string& name : conversions) chosen.insert(&conversion_named(name));
  check_exists(fasta);
  const StagedOutput staged({output, overwrite, false, {fasta}});
  const Index records = within({output.string(), {}}, [&] {
    FastaWriter writer(staged.path());
    std::string name;
    std::string sequence;
    const auto write_record = [&] {
      if (name.empty()) return;
      context.check_cancelled();
      if (parse_record_name(name).is_derived)
        throw Error({fasta.string(), name}, "is converted already", "Give the original FASTA");
      writer.add(name + std::string(kUnconvertedSuffix), sequence, 'N', 'N');
      for (const Conversion* conversion : chosen) {
        writer.add(name + suffix_of(*conversion, false), sequence, conversion->base,
                   conversion->becomes);
        writer.add(name + suffix_of(*conversion, true), sequence, complement(conversion->base),
                   complement(conversion->becomes));
      }
    };
    read_fasta(fasta, [&](const std::string& record, std::string_view bases) {
      if (record != name) {
        write_record();
        name = record;
        sequence.clear();
      }
      sequence += bases;
    });
    write_record();
    return writer.records();
  });
  staged.sync();
  staged.commit();
  return records;
}

}  // namespace adata::smf
