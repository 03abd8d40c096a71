#include "script_text/async_wrapper.h"

#include <algorithm>
#include <initializer_list>
#include <type_traits>

namespace jitscope::script_text {
namespace {

using Texts = std::initializer_list<std::string_view>;

// Reads tokens backwards. What lies between a function's start and its helper is short and regular, so this
// needs no parser.
template <class Char>
class Reader {
 public:
  using View = std::basic_string_view<Char>;

  Reader(View source, size_t start)
      : source_(source), next_(start), limit_(start - std::min(start, kMaxDistance)) {}

  // From the start of a body to that of the function around it.
  bool leave_body() { return take_keyword() && take_helper() && take_parameters(); }

  size_t position() const { return next_; }

  // From the start of a function: its own name, or what it is assigned to.
  std::basic_string<Char> take_name() {
    if (!is_arrow_) {
      const View own = take_word();
      if (!is(own, {"function"})) return std::basic_string<Char>(own);
    }
    if (take(":")) {
      const View key = take_word();
      return std::basic_string<Char>(take("{") || take(",") ? key : View());
    }
    std::basic_string<Char> name;
    for (bool has_more = take("="); has_more; has_more = take(".")) {
      const View part = take_word();
      if (part.empty()) break;
      if (is(part, {"prototype", "this", "_this"})) continue;
      if (!name.empty()) name.insert(0, 1, '.');
      name.insert(0, part);
    }
    return name;
  }

 private:
  static constexpr size_t kMaxDistance = 4096;

  static bool is(View word, Texts texts) {
    return std::any_of(texts.begin(), texts.end(), [&](std::string_view text) {
      return std::equal(word.begin(), word.end(), text.begin(), text.end());
    });
  }

  static bool starts_with(View word, Texts texts) {
    return std::any_of(texts.begin(), texts.end(),
                       [&](std::string_view text) { return is(word.substr(0, text.size()), {text}); });
  }

  // 0 at the limit.
  unsigned last() const {
    return next_ > limit_ ? static_cast<std::make_unsigned_t<Char>>(source_[next_ - 1]) : 0;
  }

  bool is_after(std::string_view text) const {
    return next_ - limit_ >= text.size() && is(source_.substr(next_ - text.size(), text.size()), {text});
  }

  void skip_space() {
    while (last() != 0 && (last() <= ' ' || is_after("*/"))) {
      if (last() <= ' ') {
        --next_;
        continue;
      }
      for (next_ -= 2; next_ > limit_ && !is_after("/*");) --next_;
      next_ -= std::min<size_t>(next_ - limit_, 2);
    }
  }

  bool take(std::string_view text) {
    skip_space();
    if (!is_after(text)) return false;
    next_ -= text.size();
    return true;
  }

  View take_word() {
    skip_space();
    const size_t end = next_;
    while ((last() | 0x20) - 'a' < 26 || last() - '0' < 10 || last() == '_' || last() == '$' ||
           last() == '#' || last() >= 0x80)
      --next_;
    return source_.substr(next_, end - next_);
  }

  // Takes all up to and with the bracket that is open here, and returns that; 0 if there is none.
  unsigned take_opening() {
    for (size_t depth = 0; skip_space(), last() != 0;) {
      const unsigned letter = last();
      --next_;
      if (letter == '"' || letter == '\'' || letter == '`') {
        while (next_ > limit_ && last() != letter) --next_;
        if (next_ > limit_) --next_;
      } else if (letter == ')' || letter == ']' || letter == '}') {
        ++depth;
      } else if ((letter == '(' || letter == '[' || letter == '{') && depth-- == 0) {
        return letter;
      }
    }
    return 0;
  }

  // `function* name`
  bool take_keyword() {
    const View name = take_word();
    is_generator_ = take("*");
    return (!is_generator_ && is(name, {"function"})) || is(take_word(), {"function"});
  }

  // `tslib.__awaiter(this, void 0, void 0,`. A minifier renames the helper, but its arguments give it away.
  bool take_helper() {
    const bool has_parenthesis = take("(");  // Terser puts the function in a pair of its own.
    size_t count = 0;
    size_t fillers = 0;
    for (; take(","); ++count) {
      const View argument = take_word();
      if (argument.empty() || (is(argument, {"0"}) && !is(take_word(), {"void"}))) return false;
      if (is(argument, {"0", "this", "null", "arguments"})) ++fillers;
    }
    if (count > 0 ? !take("(") : !has_parenthesis) return false;

    const bool is_indirect = take(")");  // As in `(0, tslib.__awaiter)(`.
    const View helper = take_word();
    if (is_indirect && take_opening() != '(') return false;
    while (!is_indirect && take(".")) take_word();
    return starts_with(helper, {"__awaiter", "__async", "__generator", "_async_to_generator",
                                "_asyncToGenerator", "_ts_generator"}) ||
           (is_generator_ && count >= 2 && fillers == count);
  }

  // `(url) { return` or `(url) =>`
  bool take_parameters() {
    is_arrow_ = take("=>");
    if (!is_arrow_) {
      if (!is(take_word(), {"return"}) || !take_block_start()) return false;
      is_arrow_ = take("=>");
    }
    if (!take(")")) return is_arrow_ && !take_word().empty();
    return take_opening() == '(' &&
           (is_arrow_ || !is(Reader(*this).take_word(), {"if", "for", "while", "switch", "catch", "with"}));
  }

  // Call tracing puts a `try` around the statements of each function.
  bool take_block_start() {
    if (take_opening() != '{') return false;
    return !is(Reader(*this).take_word(), {"try"}) || take_opening() == '{';
  }

  View source_;
  size_t next_;
  size_t limit_;
  bool is_generator_ = false;
  bool is_arrow_ = false;
};

}  // namespace

template <class Char>
std::optional<Wrapper<Char>> async_wrapper(std::basic_string_view<Char> source, size_t start) {
  if (start >= source.size() || source[start] != '(') return std::nullopt;
  Reader<Char> reader(source, start);
  if (!reader.leave_body()) return std::nullopt;
  // For ES5 there are two helpers, one inside the other.
  if (Reader<Char> outer = reader; outer.leave_body()) reader = outer;
  const size_t position = reader.position();
  return Wrapper<Char>{position, reader.take_name()};
}

template std::optional<Wrapper<char>> async_wrapper(std::string_view, size_t);
template std::optional<Wrapper<char16_t>> async_wrapper(std::u16string_view, size_t);

}  // namespace jitscope::script_text
