#include "adata/formats/text/line_reader.hpp"

#include <zlib.h>

#include <cerrno>

#include "adata/formats/text/typed_text.hpp"

namespace adata {

LineReader::LineReader(const Path& path)
    : file_(nullptr, gzclose), size_(static_cast<double>(extent_of_file(path).size)) {
  if (!std::filesystem::is_regular_file(path))
    throw Error("is not a regular file", "Check the path");
  file_.reset(gzopen(path.c_str(), "rbe"));
  if (!file_) throw system_failure("cannot open", errno);
  gzbuffer(file_.get(), 256 * kKiB);
}

std::string LineReader::next(std::size_t bytes) {
  std::string text = std::exchange(rest_, {});
  for (;;) {
    const std::size_t held = text.size();
    text.resize(held + bytes);
    const int got = gzread(file_.get(), text.data() + held, static_cast<unsigned>(bytes));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw system_failure("cannot read", errno);
    if (status != Z_OK)
      throw damaged(status == Z_BUF_ERROR ? "its gzip stream is cut short"
                                          : "its gzip stream is corrupt");
    text.resize(held + got);
    if (std::exchange(at_start_, false)) drop_byte_order_mark(text);
    if (got == 0) return text.empty() ? text : text + '\n';
    if (const std::size_t last = text.rfind('\n'); last != std::string::npos) {
      rest_ = text.substr(last + 1);
      text.resize(last + 1);
      return text;
    }
    if (text.size() > kMiB)
      throw Error("has a line past the limit of 1 MiB", "Check that it is text with line feeds");
  }
}

double LineReader::fraction_read() const {
  return size_ > 0 ? static_cast<double>(gzoffset(file_.get())) / size_ : 1;
}

}  // namespace adata
