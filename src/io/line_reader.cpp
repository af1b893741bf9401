#include "io/line_reader.hpp"

#include <zlib.h>

#include <cerrno>

#include "io/typed_text.hpp"

namespace adata {

LineReader::LineReader(InputFile input)
    : input_(std::move(input)), file_(gzopen(input_.path.c_str(), "rbe"), gzclose) {
  if (!file_) throw system_failure("cannot open", errno);
  gzbuffer(file_.get(), 256 * kKiB);
}

bool LineReader::read_onto(std::string& text, std::size_t bytes) {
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
  return got > 0;
}

std::string LineReader::next(std::size_t bytes) {
  std::string text = std::exchange(rest_, {});
  for (;;) {
    if (!read_onto(text, bytes)) return text.empty() ? text : text + '\n';
    if (const std::size_t last = text.rfind('\n'); last != std::string::npos) {
      rest_ = text.substr(last + 1);
      text.resize(last + 1);
      return text;
    }
    if (text.size() > kMiB)
      throw Error(Code::Limit, "has a line past the limit of 1 MiB",
                  "Check that it is text with line feeds");
  }
}

std::string LineReader::remainder(std::size_t most_bytes) {
  std::string text = std::exchange(rest_, {});
  for (bool more = true; more && text.size() <= most_bytes;) more = read_onto(text, 256 * kKiB);
  return text;
}

double LineReader::fraction_read() const {
  const auto size = static_cast<double>(input_.bytes.size);
  return size > 0 ? static_cast<double>(gzoffset(file_.get())) / size : 1;
}

}  // namespace adata
