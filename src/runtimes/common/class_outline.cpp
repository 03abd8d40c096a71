#include "common/class_outline.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace jitscope::runtimes {
namespace {

constexpr int32_t kNoClass = -1;

constexpr bool is_word_letter(unsigned letter) {
  return (letter | 0x20) - 'a' < 26 || letter - '0' < 10 || letter == '_' || letter == '$' || letter == '#' ||
         (letter >= 0x80 && letter != 0xa0 && letter != 0xfeff);
}

// The scanner stops only at these, and at the word "class".
constexpr auto kIsStop = [] {
  std::array<bool, 256> table{};
  for (const char letter : std::string_view("{}()'\"`/")) table[letter] = true;
  return table;
}();

template <class Char>
class Scanner {
 public:
  using View = std::basic_string_view<Char>;

  Scanner(View source, std::vector<ClassOutline::Span>& spans, std::vector<std::string>& names)
      : source_(source), spans_(spans), names_(names) {}

  // Most of a large script is outside any class, and searching for the word is faster than scanning.
  void scan() {
    constexpr int kMaxFailures = 4;  // Each can run to the end of the source.
    int failures = 0;
    for (size_t start = find_class(0); start < source_.size() && failures < kMaxFailures;
         start = find_class(next_)) {
      next_ = start + 1;
      const size_t known = spans_.size();
      if (!looks_like_code(start) || scan_class(start)) continue;
      spans_.resize(known);
      next_ = start + 1;
      ++failures;
    }
  }

 private:
  enum class Bracket { brace, parenthesis, substitution };

  struct Open {
    Bracket bracket;
    int32_t name;
  };

  struct Pending {
    size_t depth;
    int32_t name;
  };

  static unsigned unit(Char letter) { return static_cast<std::make_unsigned_t<Char>>(letter); }
  unsigned at(size_t position) const { return position < source_.size() ? unit(source_[position]) : 0; }

  static bool is(View word, std::string_view text) {
    return std::equal(word.begin(), word.end(), text.begin(), text.end());
  }

  size_t find_class(size_t from) const {
    constexpr std::array<Char, 5> kKeyword = {'c', 'l', 'a', 's', 's'};
    for (; from < source_.size(); ++from) {
      const void* found =
          memmem(&source_[from], (source_.size() - from) * sizeof(Char), kKeyword.data(), sizeof kKeyword);
      if (found == nullptr) break;
      const size_t bytes = reinterpret_cast<uintptr_t>(found) - reinterpret_cast<uintptr_t>(source_.data());
      from = bytes / sizeof(Char);  // A match may straddle two wide characters.
      if (found == &source_[from]) return from;
    }
    return source_.size();
  }

  // Whether the "class" at `start` stands where one can, and not in a string or a comment as far as its line
  // tells.
  bool looks_like_code(size_t start) const {
    constexpr size_t kLongLine = 200;
    size_t line = start;
    while (line > 0 && at(line - 1) != '\n' && start - line < kLongLine) --line;
    if (at(forward(line)) == '*') return false;
    for (size_t i = line; i < start; ++i) {
      if (at(i) == '/' && at(i + 1) == '/' && at(i - 1) != ':') return false;
    }
    size_t end = start;
    while (end > line && at(end - 1) <= ' ') --end;
    return end == line ||
           std::string_view(";{}=(,:?>[/&|").find(static_cast<char>(at(end - 1))) != std::string_view::npos ||
           follows_keyword(end, {"export", "default", "return", "new", "extends"});
  }

  // Runs to the end of the class at `start`. Returns false if its brackets do not match.
  bool scan_class(size_t start) {
    ok_ = true;
    open_.clear();
    pending_.clear();
    parenthesis_starts_.clear();
    comment_end_ = SIZE_MAX;
    on_class_keyword(start);
    for (size_t next_class = 0; ok_ && (!pending_.empty() || !open_.empty());) {
      if (next_ >= source_.size()) return false;
      if (next_class < next_) next_class = find_class(next_);  // It may turn out not to be a keyword.
      size_t position = next_;
      while (position < next_class && !kIsStop[std::min(unit(source_[position]), 0xffU)]) ++position;
      next_ = position + 1;
      position < next_class ? step(at(position)) : on_class_keyword(position);
    }
    return ok_;
  }

  // The end of the token before `position`, past white space and the last comment.
  size_t back(size_t position) const {
    for (;; position = comment_start_) {
      while (position > 0 && position != comment_end_ && at(position - 1) <= ' ') --position;
      if (position != comment_end_) return position;
    }
  }

  size_t forward(size_t position) const {
    while (position < source_.size() && at(position) <= ' ') ++position;
    return position;
  }

  // Empty for a property such as `x.return`.
  View word_ending_at(size_t end) const {
    size_t start = end;
    while (start > 0 && is_word_letter(at(start - 1))) --start;
    return at(start - 1) == '.' && at(start - 2) != '.' ? View() : source_.substr(start, end - start);
  }

  View word_starting_at(size_t start) const {
    size_t end = start;
    while (is_word_letter(at(end))) ++end;
    return source_.substr(start, end - start);
  }

  void step(unsigned letter) {
    switch (letter) {
      case '{': return open_brace();
      case '(': return open_parenthesis();
      case '}':
      case ')': return close(letter);
      case '`': return skip_template();
      case '/': return on_slash();
      default: return skip_until(letter);
    }
  }

  void on_class_keyword(size_t start) {
    if (!is(word_starting_at(start), "class") || word_ending_at(start + 5).size() != 5) return;
    View name = word_starting_at(forward(start + 5));
    if (name.empty() && at(forward(start + 5)) != '{') return;  // A property or method called "class".
    // Bundlers write `var List = class {` and `var List = class _List {`.
    const size_t before = back(start);
    const View variable = at(before - 1) == '=' ? word_ending_at(back(before - 1)) : View();
    if (name.empty() || is(name, "extends") || (name[0] == '_' && name.substr(1) == variable))
      name = variable;
    FlatString flat;
    if constexpr (sizeof(Char) == 1) {
      flat.latin1 = name;
    } else {
      flat.utf16 = name;
    }
    pending_.push_back({open_.size(), static_cast<int32_t>(names_.size())});
    names_.push_back(to_utf8(flat));
  }

  int32_t current_class() const { return open_.empty() ? kNoClass : open_.back().name; }

  // A method starts at its opening parenthesis, so a span changes after the bracket.
  void mark(int32_t previous) {
    if (current_class() != previous) spans_.push_back({static_cast<uint32_t>(next_), current_class()});
  }

  void push(Bracket bracket, int32_t name = kNoClass) {
    const int32_t previous = current_class();
    open_.push_back({bracket, name});
    mark(previous);
  }

  void open_brace() {
    const bool is_body = !pending_.empty() && pending_.back().depth == open_.size();
    push(Bracket::brace, is_body ? pending_.back().name : kNoClass);
    if (is_body) pending_.pop_back();
  }

  void open_parenthesis() {
    parenthesis_starts_.push_back(next_ - 1);
    push(Bracket::parenthesis);
  }

  void close(unsigned letter) {
    ok_ = !open_.empty() && (open_.back().bracket == Bracket::parenthesis) == (letter == ')');
    if (!ok_) return;
    const Open closed = open_.back();
    open_.pop_back();
    mark(closed.name);
    while (!pending_.empty() && pending_.back().depth > open_.size()) pending_.pop_back();
    if (closed.bracket == Bracket::substitution) skip_template();
    if (closed.bracket == Bracket::parenthesis) {
      last_parenthesis_ = parenthesis_starts_.back();
      parenthesis_starts_.pop_back();
    }
  }

  bool follows_keyword(size_t end, std::initializer_list<std::string_view> keywords) const {
    const View word = word_ending_at(end);
    return std::any_of(keywords.begin(), keywords.end(), [&](auto keyword) { return is(word, keyword); });
  }

  // Whether a slash at `position` starts a regular expression rather than a division.
  bool starts_regexp(size_t position) const {
    const size_t end = back(position);
    const unsigned before = at(end - 1);
    if (before == ')') return follows_keyword(back(last_parenthesis_), {"if", "while", "for", "with"});
    if (is_word_letter(before)) {
      return follows_keyword(end, {"return", "typeof", "case", "in", "of", "instanceof", "new", "delete",
                                   "void", "throw", "do", "else", "yield", "await", "default"});
    }
    if (before == '+' || before == '-') return at(end - 2) != before;
    return before != ']' && before != '\'' && before != '"' && before != '`' && before != '.';
  }

  void on_slash() {
    const size_t start = next_ - 1;
    if (at(next_) != '/' && at(next_) != '*') {
      if (starts_regexp(start)) skip_regexp();
      return;
    }
    const size_t token_end = back(start);
    if (at(next_) == '/') {
      skip_line();
    } else {
      constexpr std::array<Char, 2> kEnd = {'*', '/'};
      next_ = std::min(source_.find(kEnd.data(), next_ + 1, kEnd.size()), source_.size()) + kEnd.size();
    }
    comment_start_ = token_end;
    comment_end_ = next_;
  }

  void skip_line() { next_ = std::min(source_.find('\n', next_), source_.size()); }

  void skip_until(unsigned quote) {
    while (next_ < source_.size() && at(next_) != quote && at(next_) != '\n') {
      next_ += at(next_) != '\\' ? 1 : at(next_ + 1) == '\r' ? 3 : 2;
    }
    ok_ = at(next_++) == quote;
  }

  void skip_regexp() {
    for (size_t position = next_, in_set = 0; position < source_.size() && at(position) != '\n'; ++position) {
      const unsigned letter = at(position);
      if (letter == '\\') ++position;
      if (letter == '[' || letter == ']') in_set = letter == '[' ? 1 : 0;
      if (letter == '/' && in_set == 0) {
        next_ = position + 1;
        return;
      }
    }
  }

  void skip_template() {
    while (next_ < source_.size()) {
      const unsigned letter = at(next_++);
      if (letter == '`') return;
      if (letter == '\\') ++next_;
      if (letter == '$' && at(next_) == '{') {
        ++next_;
        return push(Bracket::substitution);
      }
    }
  }

  View source_;
  std::vector<ClassOutline::Span>& spans_;
  std::vector<std::string>& names_;
  size_t next_ = 0;

  bool ok_ = true;
  std::vector<Open> open_;
  std::vector<Pending> pending_;  // Classes whose body has not begun.
  std::vector<size_t> parenthesis_starts_;
  size_t last_parenthesis_ = 0;
  size_t comment_start_ = 0;
  size_t comment_end_ = SIZE_MAX;
};

}  // namespace

ClassOutline::ClassOutline(FlatString source) {
  Scanner<char>(source.latin1, spans_, names_).scan();
  Scanner<char16_t>(source.utf16, spans_, names_).scan();
}

std::string_view ClassOutline::class_at(int64_t position) const {
  const auto next = std::upper_bound(spans_.begin(), spans_.end(), position,
                                     [](int64_t value, const Span& span) { return value < span.start; });
  if (next == spans_.begin() || next[-1].name == kNoClass) return {};
  return names_[next[-1].name];
}

std::optional<size_t> place_for_class(std::string_view name, std::string_view class_name) {
  const bool is_accessor = name.starts_with("get ") || name.starts_with("set ");
  const std::string_view member = name.substr(is_accessor ? 4 : 0);
  const bool is_constructor = name == class_name || (name.starts_with('_') && name.substr(1) == class_name);
  const bool is_qualified =
      member.starts_with(class_name) && member.substr(class_name.size()).starts_with('.');
  if (class_name.empty() || is_constructor || is_qualified || name.starts_with('(')) return std::nullopt;
  return name.size() - member.size();
}

std::string qualify(std::string_view name, std::string_view class_name) {
  std::string result(name);
  if (const auto place = place_for_class(name, class_name))
    result.insert(*place, std::string(class_name) + '.');
  return result;
}

}  // namespace jitscope::runtimes
