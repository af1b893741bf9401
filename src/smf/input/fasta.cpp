#include "smf/input/fasta.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <htslib/bgzf.h>
#include <htslib/faidx.h>
#include <htslib/hts_log.h>
#include <htslib/kstring.h>

#include <algorithm>
#include <cctype>

#include "io/input_file.hpp"
#include "io/typed_text.hpp"
#include "runtime/scratch.hpp"

namespace adata::smf {
namespace {

namespace fs = std::filesystem;

char upper(char c) { return static_cast<char>(std::toupper(static_cast<unsigned char>(c))); }

bool has_current_index(const Path& path) {
  std::error_code absent;
  const auto indexed = fs::last_write_time(Path(path) += ".fai", absent);
  return !absent && fs::is_regular_file(path, absent) &&
         indexed >= fs::last_write_time(path, absent);
}

}  // namespace

void read_fasta(const Path& path,
                const std::function<void(const std::string&, std::string_view)>& visit) {
  const InputFile input = open_input(path);
  hts_set_log_level(HTS_LOG_OFF);
  // An absolute path cannot be taken for a URL.
  const std::unique_ptr<BGZF, decltype(&bgzf_close)> file(bgzf_open(input.path.c_str(), "r"),
                                                          bgzf_close);
  if (!file) throw system_failure("cannot open", errno, {path.string(), {}});
  kstring_t buffer = KS_INITIALIZE;
  const std::unique_ptr<kstring_t, decltype(&ks_free)> cleanup(&buffer, ks_free);

  std::set<std::string> seen;
  std::string name;
  int status = 0;
  for (int number = 1; (status = bgzf_getline(file.get(), '\n', &buffer)) >= 0; ++number) {
    std::string line = trimmed({buffer.s, buffer.l});
    if (number == 1) drop_byte_order_mark(line);
    if (line.empty() || line.starts_with(';')) continue;
    const Origin origin{path.string(), fmt::format("line {}", number)};
    if (line.find('\r') != std::string::npos)
      throw Error(Code::WrongFormat, origin, "ends in a carriage return alone",
                  "Save the file with LF or CR LF");
    if (line.starts_with('>')) {
      name = trimmed(line.substr(1));
      name = name.substr(0, name.find_first_of(" \t"));
      if (name.empty() || !seen.insert(name).second)
        throw Error(Code::RepeatedNames, origin, "the record's name is empty or repeated",
                    "Give it a name of its own");
      visit(name, {});
      continue;
    }
    std::erase(line, ' ');
    std::ranges::transform(line, line.begin(), upper);
    if (name.empty() || !std::ranges::all_of(line, [](char c) {
          return (c >= 'A' && c <= 'Z') || c == '-' || c == '*';
        })) {
      throw Error(Code::WrongFormat, origin, "is neither a header that starts with > nor bases",
                  "Give a FASTA file in plain text or gzip");
    }
    visit(name, line);
  }
  if (status < -1) throw damaged("cannot be decompressed", {path.string(), {}});
  if (seen.empty())
    throw Error(Code::NothingLeft, {path.string(), {}}, "has no sequences", "Give a FASTA file");
}

Fasta::Fasta(const Path& path, const std::set<std::string>& needed, Task& task)
    : path_(path), indexed_path_(fs::absolute(path)) {
  hts_set_log_level(HTS_LOG_OFF);
  if (has_current_index(path))
    index_ = {fai_load3(indexed_path_.c_str(), nullptr, nullptr, 0), fai_destroy};
  if (!index_) copy_records(needed, task);
}

void Fasta::copy_records(const std::set<std::string>& needed, Task& task) {
  copy_folder_ = task.runtime().scratch().named_folder();
  indexed_path_ = *copy_folder_ / "reference.fa";
  const File copy(indexed_path_, O_WRONLY | O_CREAT);
  std::uint64_t written = 0;
  std::string pending;
  const auto flush = [&] {
    task.check_cancelled();
    copy.write(std::exchange(written, written + pending.size()), text_bytes(pending));
    pending.clear();
  };
  // Each record becomes one line. htslib cannot index an empty file, hence the first.
  pending = ">=\nN";
  read_fasta(path_, [&](const std::string& name, std::string_view bases) {
    if (bases.empty()) task.check_cancelled();
    if (!needed.contains(name)) return;
    bases.empty() ? pending += "\n>" + name + "\n" : pending += bases;
    if (pending.size() > kMiB) flush();
  });
  pending += '\n';
  flush();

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

std::string Fasta::bases(const std::string& record, Range span) const {
  std::string result(span.size(), 'N');
  const Range inside{std::max<Index>(span.begin, 0),
                     std::min(span.end, length_of(record).value_or(0))};
  if (inside.empty()) return result;
  hts_pos_t size = 0;
  std::unique_lock lock(mutex_);
  const std::unique_ptr<char, decltype(&std::free)> fetched(
      faidx_fetch_seq64(index_.get(), record.c_str(), inside.begin, inside.end - 1, &size),
      std::free);
  lock.unlock();
  if (!fetched || size != inside.size())
    throw Error(Code::Mismatch, {path_.string(), record}, "does not match its index",
                "Remove the .fai file");
  std::transform(fetched.get(), fetched.get() + size, result.begin() + (inside.begin - span.begin),
                 upper);
  return result;
}

}  // namespace adata::smf
