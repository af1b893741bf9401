#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "ops/query.hpp"

namespace adata {
namespace {

class QueryParser {
 public:
  explicit QueryParser(std::string_view text) : text_(text) { advance(); }

  Query parse() {
    Query query = any_of();
    if (token_.kind != Token::Kind::End) throw expected("'and', 'or' or the end");
    return query;
  }

 private:
  struct Token {
    enum class Kind { Bare, Quoted, Mark, End };

    Kind kind = Kind::End;
    std::string_view text;
    std::size_t position = 0;
  };

  static constexpr std::string_view kSpaces = " \t\r\n";
  static constexpr std::string_view kWordEnds = " \t\r\n()[],<>=!";

  void advance() {
    const std::size_t start = std::min(text_.find_first_not_of(kSpaces, next_), text_.size());
    const std::string_view rest = text_.substr(start);
    token_ = {Token::Kind::End, {}, start};
    if (rest.empty()) return;
    if (rest[0] == '"' || rest[0] == '\'' || rest[0] == '`') {
      const std::size_t close = rest.find(rest[0], 1);
      if (close == std::string_view::npos) throw expected("a quote that is closed again");
      token_ = {Token::Kind::Quoted, rest.substr(1, close - 1), start};
    } else if (kWordEnds.find(rest[0]) == std::string_view::npos) {
      token_ = {Token::Kind::Bare, rest.substr(0, rest.find_first_of(kWordEnds)), start};
    } else {
      const bool is_pair = std::string_view("<>=!").find(rest[0]) != std::string_view::npos &&
                           rest.substr(1, 1) == "=";
      token_ = {Token::Kind::Mark, rest.substr(0, is_pair ? 2 : 1), start};
    }
    next_ = start + token_.text.size() + (token_.kind == Token::Kind::Quoted ? 2 : 0);
  }

  UsageError expected(std::string_view what) const {
    const std::string place =
        token_.position < text_.size()
            ? fmt::format("at '{}'", printable(text_.substr(token_.position, 30)))
            : "at its end";
    return UsageError(fmt::format("the query needs {} {}", what, place),
                      "Write it like: n_counts > 1000 and type in ('B cell', NK)");
  }

  /// Takes a keyword, in any case, or a mark.
  bool take(std::string_view word) {
    if (token_.kind == Token::Kind::Quoted || lower_case(token_.text) != word) return false;
    advance();
    return true;
  }

  std::string word(std::string_view what) {
    if (token_.kind != Token::Kind::Bare && token_.kind != Token::Kind::Quoted)
      throw expected(what);
    std::string text(token_.text);
    advance();
    return text;
  }

  Query joined(Query::Kind kind, std::string_view keyword, Query (QueryParser::*operand)()) {
    Query query{kind};
    do {
      query.operands.push_back((this->*operand)());
    } while (take(keyword));
    return query.operands.size() > 1 ? std::move(query) : std::move(query.operands.front());
  }

  Query any_of() { return joined(Query::Kind::Or, "or", &QueryParser::all_of); }
  Query all_of() { return joined(Query::Kind::And, "and", &QueryParser::factor); }

  static Query negated(Query query) { return {Query::Kind::Not, {std::move(query)}}; }

  Query factor() {
    constexpr int kDeepest = 100;
    if (++depth_ > kDeepest)
      throw UsageError("the query is nested more than 100 deep", "Simplify it");
    Query query;
    if (take("not")) {
      query = negated(factor());
    } else if (take("(")) {
      query = any_of();
      if (!take(")")) throw expected("')'");
    } else {
      query = comparison();
    }
    --depth_;
    return query;
  }

  Query comparison() {
    constexpr std::array<std::pair<std::string_view, Query::Kind>, 6> kOperators{
        {{"==", Query::Kind::In},
         {"=", Query::Kind::In},
         {"<", Query::Kind::Less},
         {"<=", Query::Kind::LessOrEqual},
         {">", Query::Kind::Greater},
         {">=", Query::Kind::GreaterOrEqual}}};
    const std::string column = word("a column");
    for (const auto& [mark, kind] : kOperators) {
      if (take(mark)) return {kind, {}, column, {word("a value")}};
    }
    if (take("!=")) return negated({Query::Kind::In, {}, column, {word("a value")}});
    const bool negate = take("not");
    if (take("in")) {
      Query query{Query::Kind::In, {}, column, list()};
      return negate ? negated(std::move(query)) : query;
    }
    if (negate) throw expected("'in'");
    // A boolean column on its own.
    return {Query::Kind::In, {}, column, {}};
  }

  std::vector<std::string> list() {
    const char* close = take("(") ? ")" : take("[") ? "]" : nullptr;
    std::vector<std::string> values;
    do {
      values.push_back(word("a value"));
    } while (take(","));
    if (close != nullptr && !take(close)) throw expected(fmt::format("',' or '{}'", close));
    return values;
  }

  std::string_view text_;
  std::size_t next_ = 0;
  Token token_;
  int depth_ = 0;
};

}  // namespace

Query parse_query(std::string_view text) { return QueryParser(text).parse(); }

}  // namespace adata
