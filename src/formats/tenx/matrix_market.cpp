#include "formats/tenx/matrix_market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "io/text_source.hpp"
#include "model/algorithms/entries.hpp"
#include "runtime/progress.hpp"

namespace adata::tenx {
namespace {

constexpr std::string_view kMarketBanner = "%%matrixmarket";

std::vector<std::string> words_in(std::string_view line) {
  std::vector<std::string> words = split_trimmed(line, " \t");
  std::erase(words, "");
  return words;
}

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r'; }
bool ends_field(char c) { return is_space(c) || c == '\n'; }

/// In whole lines, and outside comments.
Index count_fields(std::string_view text) {
  Index fields = 0;
  bool between_fields = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%') at = text.find('\n', at);
    const bool was_between = std::exchange(between_fields, ends_field(text[at]));
    fields += was_between && !between_fields ? 1 : 0;
  }
  return fields;
}

/// A file, up to its first entry.
class MarketFile {
 public:
  explicit MarketFile(const Path& path) : lines_(open_regular_file(path)) {
    const std::vector<std::string> banner = words_in(lower_case(take_line().value_or("")));
    if (banner.size() != 5 || banner[0] != kMarketBanner)
      throw damaged("does not begin with a %%MatrixMarket line");
    header.is_array = banner[2] == "array" && banner[3] != "pattern";
    if ((banner[2] != "coordinate" && !header.is_array) || banner[3] == "complex" ||
        banner[4] != "general") {
      throw Error(Code::WrongFormat,
                  fmt::format("is a {} {} {} matrix", printable(banner[4]), printable(banner[3]),
                              printable(banner[2])),
                  "Write it as a general matrix of real numbers");
    }
    header.dtype =
        banner[3].ends_with("integer") || banner[3] == "pattern" ? DType::Int32 : DType::Float64;
    read_sizes(take_words());
    const std::vector<std::string> first = take_words();
    const bool has_positions = !first.empty() && !header.is_array;
    header.values_per_entry = has_positions ? static_cast<int>(first.size()) - 2 : 1;
    if (has_positions &&
        (banner[3] == "pattern" ? first.size() != 2 : first.size() != 3 && first.size() != 5))
      throw damaged("its first entry has " + counted(std::ssize(first), "field"));
    text_.erase(0, first.empty() ? text_.size() : line_start_);
  }

  /// Whole lines, or nothing at the end.
  std::string next_entries(std::size_t bytes) {
    return text_.empty() ? lines_.unchecked_lines(bytes) : std::exchange(text_, {});
  }
  double fraction_read() const { return lines_.fraction_read(); }

  MarketHeader header{};

 private:
  std::optional<std::string_view> take_line() {
    if (next_ == text_.size()) {
      text_ = lines_.unchecked_lines(16 * kKiB);
      next_ = 0;
    }
    if (text_.empty()) return std::nullopt;
    line_start_ = std::exchange(next_, text_.find('\n', next_) + 1);
    return std::string_view(text_).substr(line_start_, next_ - line_start_);
  }

  /// Those of the next line that is neither blank nor a comment.
  std::vector<std::string> take_words() {
    while (const auto line = take_line()) {
      if (std::vector<std::string> words = words_in(*line);
          !words.empty() && !words[0].starts_with('%'))
        return words;
    }
    return {};
  }

  void read_sizes(const std::vector<std::string>& words) {
    Shape sizes;
    for (const std::string& word : words) {
      const double size = parse_decimal(word).value_or(-1);
      if (size >= 0 && size < 0x1p53 && size == std::floor(size))
        sizes.push_back(static_cast<Index>(size));
    }
    if (words.size() != sizes.size() || sizes.size() != (header.is_array ? 2 : 3))
      throw damaged(header.is_array ? "has no line of rows and columns"
                                    : "has no line of rows, columns and entries");
    header.shape = {sizes[0], sizes[1]};
    check_axes(header.shape);
    header.entries = header.is_array ? sizes[0] * sizes[1] : sizes[2];
  }

  TextSource lines_;
  std::string text_;
  std::size_t line_start_ = 0;
  std::size_t next_ = 0;
};

struct NeedsWiderType : std::exception {
  explicit NeedsWiderType(DType wider) : dtype(wider) {}
  DType dtype;
};

/// Parses text that ends with a line feed, which stops every loop.
class EntryParser {
 public:
  EntryParser(const MarketHeader& header, int which, std::string_view text)
      : header_(header), which_(which), at_(text.data()), end_(text.data() + text.size()) {}

  /// With the file's rows as lines. In array form, `first` values came before this text, column by
  /// column, and zeros give no entries.
  template <class T>
  Entries parse(DType dtype, Index first) {
    return header_.is_array ? parse_array<T>(dtype, first) : parse_coordinates<T>(dtype);
  }

 private:
  template <class T>
  Entries parse_coordinates(DType dtype) {
    Entries entries(dtype);
    entries.resize(std::count(at_, end_, '\n'));
    T* const values = entries.values.as<T>().data();
    Index count = 0;
    for (; at_ < end_; ++at_) {
      line_ = at_;
      skip_spaces();
      if (*at_ == '%') at_ = std::find(at_, end_, '\n');
      if (*at_ == '\n') continue;
      entries.lines[count] = position(header_.shape[0]);
      entries.indices[count] = position(header_.shape[1]);
      values[count] = 1;
      for (int i = 0; i < header_.values_per_entry; ++i) {
        if (const T own = number<T>(); i == which_) values[count] = own;
      }
      if (*at_ != '\n') throw bad_entry("has more fields than the first");
      ++count;
    }
    entries.resize(count);
    return entries;
  }

  template <class T>
  Entries parse_array(DType dtype, Index first) {
    const Index rows = header_.shape[0];
    Entries entries(dtype);
    std::vector<T> values;
    for (Index place = first; at_ < end_; ++at_) {
      line_ = at_;
      for (skip_spaces(); *at_ != '\n' && *at_ != '%'; ++place) {
        const T value = number<T>();
        // Values past the end are refused once they are all counted.
        if (value == 0 || place >= header_.entries) continue;
        entries.lines.push_back(static_cast<std::int32_t>(place % rows));
        entries.indices.push_back(static_cast<std::int32_t>(place / rows));
        values.push_back(value);
      }
      at_ = std::find(at_, end_, '\n');
    }
    entries.values = Values::of(dtype, values);
    return entries;
  }

  void skip_spaces() {
    while (is_space(*at_)) ++at_;
  }

  Error bad_entry(const std::string& problem) const {
    const std::string_view line(line_, std::min<Index>(std::find(line_, end_, '\n') - line_, 60));
    return damaged(fmt::format("the entry '{}' {}", printable(trimmed(line)), problem));
  }

  template <class T>
  std::optional<T> take() {
    T value{};
    const auto [stop, status] = std::from_chars(*at_ == '+' ? at_ + 1 : at_, end_, value);
    if (status != std::errc() || !ends_field(*stop)) return std::nullopt;
    at_ = stop;
    skip_spaces();
    return value;
  }

  /// Nearly every field is a few digits and one space, and these go faster than through from_chars.
  template <class T>
  T number() {
    constexpr int kDigitsOfInt32 = 9;
    std::int32_t small = 0;
    const char* stop = at_;
    for (; stop - at_ < kDigitsOfInt32 && *stop >= '0' && *stop <= '9'; ++stop)
      small = 10 * small + (*stop - '0');
    if (stop == at_ || !ends_field(*stop)) return unusual_number<T>();
    at_ = stop;
    skip_spaces();
    return static_cast<T>(small);
  }

  /// R writes 100000 as 1e+05, even among integers.
  template <class T>
  T unusual_number() {
    if (const auto own = take<T>()) return *own;
    const bool is_int64 = take<std::int64_t>().has_value();
    const std::optional<double> real = is_int64 ? std::nullopt : take<double>();
    if (!is_int64 && !real) throw bad_entry("lacks a number");
    const bool is_whole = real && *real == std::floor(*real) && std::abs(*real) < 0x1p53;
    if (is_whole && std::abs(*real) <= static_cast<double>(std::numeric_limits<T>::max()))
      return static_cast<T>(*real);
    throw NeedsWiderType(is_int64 || is_whole ? DType::Int64 : DType::Float64);
  }

  std::int32_t position(Index length) {
    const auto from_one = number<double>();
    if (!(from_one >= 1 && from_one <= static_cast<double>(length)) ||
        static_cast<std::int32_t>(from_one) != from_one)
      throw bad_entry("lies outside the shape " + describe(header_.shape));
    return static_cast<std::int32_t>(from_one) - 1;
  }

  const MarketHeader& header_;
  int which_;
  const char* at_;
  const char* end_;
  const char* line_ = nullptr;
};

ReaderPtr sort_entries(const Path& path, int which, Axis cells, DType dtype, Task& task) {
  MarketFile file(path);
  const MarketHeader& header = file.header;
  EntrySorter sorter(dtype, header.shape[cells == Axis::Rows ? 0 : 1], task);
  const std::size_t piece_bytes = std::clamp(task.runtime().slab_bytes() / 3, 4 * kKiB, 64 * kMiB);
  Index entries = 0;
  Index array_values = 0;
  task.progress().expect(1);
  task.progress().begin_step(path.filename(), 1);
  OrderedQueue queue(task);
  for (std::string piece; !(piece = file.next_entries(piece_bytes)).empty();) {
    const Index first = array_values;
    if (header.is_array) array_values += count_fields(piece);
    queue.submit([&, first, text = std::move(piece)]() -> OrderedQueue::Finish {
      EntryParser parser(header, which, text);
      Entries batch = dtype == DType::Int32   ? parser.parse<std::int32_t>(dtype, first)
                      : dtype == DType::Int64 ? parser.parse<std::int64_t>(dtype, first)
                                              : parser.parse<double>(dtype, first);
      if (cells == Axis::Columns) std::swap(batch.lines, batch.indices);
      return [&entries, count = batch.size(), finish = sorter.add(batch)] {
        entries += count;
        if (finish) finish();
      };
    });
    task.progress().step_reached(file.fraction_read());
  }
  queue.drain();
  if (header.is_array) entries = array_values;
  if (entries != header.entries)
    throw damaged(fmt::format("has {} entries, but its header says {}", with_commas(entries),
                              with_commas(header.entries)));
  return sorter.finish();
}

}  // namespace

bool is_matrix_market(const Path& path) {
  try {
    return lower_case(TextSource(open_regular_file(path)).unchecked_lines(64))
        .starts_with(kMarketBanner);
  } catch (const Error&) {
    return false;
  }
}

MarketHeader read_market_header(const Path& path) {
  return within({path.string(), {}}, [&] { return MarketFile(path).header; });
}

SparsePtr read_market_matrix(const Path& path, int which, Axis cells, bool lazily, Task& task) {
  const MarketHeader header = read_market_header(path);
  const Shape shape = cells == Axis::Rows ? header.shape : Shape{header.shape[1], header.shape[0]};
  const auto entries = header.is_array ? std::nullopt : std::optional(header.entries);
  for (DType dtype = header.dtype;;) {
    SparsePtr matrix = opened_once(sparse_view(dtype, shape, Axis::Rows, entries, [=](Task& own) {
      return within({path.string(), {}},
                    [&] { return sort_entries(path, which, cells, dtype, own); });
    }));
    try {
      if (!lazily) matrix->open(task);
      return merged(matrix, {path.string(), path.filename().string()}, task.summary());
    } catch (const NeedsWiderType& wider) {
      dtype = wider.dtype;
    }
  }
}

}  // namespace adata::tenx
