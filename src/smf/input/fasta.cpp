#include "smf/input/fasta.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <htslib/faidx.h>
#include <htslib/kseq.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/text_source.hpp"
#include "runtime/scratch.hpp"

namespace adata::smf {
namespace {

namespace fs = std::filesystem;

constexpr const char* kGiveFasta = "Give a FASTA file in plain text or gzip";

char upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

int read_for_kseq(TextSource* text, unsigned char* out, int room) {
  std::string piece;
  for (bool more = true; more && piece.empty();) more = text->read_onto(piece, room / 2);
  std::ranges::copy(piece, out);
  return static_cast<int>(piece.size());
}

KSEQ_INIT(TextSource*, read_for_kseq)

std::string_view text_of(const kstring_t& text) { return {text.s, text.l}; }

/// Drops white space and makes upper case, in place.
std::string_view tidied_bases(kstring_t& bases) {
  std::size_t kept = 0;
  for (const char stored : text_of(bases)) {
    if (stored == ' ' || stored == '\t' || stored == '\r') continue;
    const char base = bases.s[kept++] = upper(stored);
    if ((base < 'A' || base > 'Z') && base != '-' && base != '*') {
      throw Error(Code::WrongFormat,
                  fmt::format("has '{}' as base {}", printable({&stored, 1}), with_commas(kept)),
                  kGiveFasta);
    }
  }
  return {bases.s, kept};
}

bool has_current_index(const Path& path) {
  std::error_code absent;
  const auto indexed = fs::last_write_time(Path(path) += ".fai", absent);
  return !absent && fs::is_regular_file(path, absent) &&
         indexed >= fs::last_write_time(path, absent);
}

}  // namespace

void read_fasta(const Path& path, const Task& task,
                const std::function<void(const std::string&, std::string_view)>& visit) {
  within({path.string(), {}}, [&] {
    TextSource text(open_input(path, task));
    const std::unique_ptr<kseq_t, decltype(&kseq_destroy)> record(kseq_init(&text), kseq_destroy);
    std::set<std::string> seen;
    bool any_bases = false;
    bool any_comment = false;
    for (int status = 0; (status = kseq_read(record.get())) != -1;) {
      task.check_cancelled();
      // After "> name", kseq takes the name for a comment.
      const std::string name = split_trimmed(
          trimmed(text_of(record->name.l > 0 ? record->name : record->comment)), " \t")[0];
      if (status < 0 || record->qual.l > 0)
        throw Error(Code::WrongFormat, "is not FASTA", kGiveFasta);
      if (name.empty() || !seen.insert(name).second)
        throw Error(Code::RepeatedNames, {path.string(), fmt::format("record '{}'", name)},
                    "the record's name is empty or repeated", "Give it a name of its own");
      const std::string_view bases =
          within({path.string(), name}, [&] { return tidied_bases(record->seq); });
      any_bases |= !bases.empty();
      any_comment |= record->comment.l > 0;
      visit(name, bases);
    }
    if (any_bases) return;
    if (seen.size() == 1 && any_comment)
      throw Error(Code::WrongFormat,
                  "has a header and no bases, as when a line ends in a carriage return alone",
                  "Save the file with LF or CR LF");
    throw Error(Code::NothingLeft, "has no sequences", kGiveFasta);
  });
}

Fasta::Fasta(const Path& path, const std::set<std::string>& needed, Task& task)
    : path_(path), indexed_path_(fs::absolute(path)) {
  if (has_current_index(path))
    index_ = {fai_load3(indexed_path_.c_str(), nullptr, nullptr, 0), fai_destroy};
  if (!index_) copy_records(needed, task);
}

void Fasta::copy_records(const std::set<std::string>& needed, Task& task) {
  copy_folder_ = task.runtime().scratch().named_folder();
  indexed_path_ = *copy_folder_ / "reference.fa";
  const File copy(indexed_path_, O_WRONLY | O_CREAT);
  std::uint64_t written = 0;
  // Each record becomes one line.
  const auto add_record = [&](const std::string& name, std::string_view bases) {
    for (const std::string_view part :
         std::array<std::string_view, 5>{">", name, "\n", bases, "\n"})
      copy.write(std::exchange(written, written + part.size()), text_bytes(part));
  };
  add_record("=", "N");  // htslib cannot index an empty file.
  read_fasta(path_, task, [&](const std::string& name, std::string_view bases) {
    if (needed.contains(name))
      within({indexed_path_.string(), "temporary file"}, [&] { add_record(name, bases); });
  });

  errno = 0;
  index_ = {fai_load(indexed_path_.c_str()), fai_destroy};
  if (!index_ && (errno == ENOSPC || errno == EDQUOT || errno == EIO || errno == EFBIG))
    throw system_failure("cannot write", errno, {indexed_path_.string(), "temporary file"});
  if (!index_)
    throw Error(Code::Damaged, {path_.string(), {}}, "cannot be indexed",
                "Check that every record has bases");
}

std::optional<Index> Fasta::length_of(const std::string& record) const {
  const Index length = faidx_seq_len(index_.get(), record.c_str());
  return length >= 0 ? std::optional(length) : std::nullopt;
}

const std::string& Fasta::page_of(const std::string& record, Index number, Index length) const {
  Page& page = pages_[number % kPages];
  if (page.number == number && page.record == record) return page.bases;
  const Range span{number * kPageBases, std::min((number + 1) * kPageBases, length)};
  hts_pos_t size = 0;
  const std::unique_ptr<char, decltype(&std::free)> fetched(
      faidx_fetch_seq64(index_.get(), record.c_str(), span.begin, span.end - 1, &size), std::free);
  if (!fetched || size != span.size())
    throw Error(Code::Mismatch, {path_.string(), record}, "does not match its index",
                "Remove the .fai file");
  page = {record, number, std::string(fetched.get(), size)};
  std::ranges::transform(page.bases, page.bases.begin(), upper);
  return page.bases;
}

std::string Fasta::bases(const std::string& record, Range span) const {
  std::string result(span.size(), 'N');
  const Index length = length_of(record).value_or(0);
  const Index end = std::min(span.end, length);
  const std::scoped_lock lock(mutex_);
  for (Index at = std::max<Index>(span.begin, 0); at < end;) {
    at += static_cast<Index>(page_of(record, at / kPageBases, length)
                                 .copy(&result[at - span.begin], end - at, at % kPageBases));
  }
  return result;
}

}  // namespace adata::smf
