#include "analysis/privacy/source_scan.h"

#include <algorithm>
#include <array>
#include <vector>

#include "symbols/program_files.h"

namespace jitscope::analysis {
namespace {

constexpr uintmax_t kMaxFileSize = 64 << 20;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool leads_an_operand(std::string_view word) {
  constexpr auto kKeywords = std::to_array<std::string_view>(
      {"return", "typeof", "case", "in", "of", "else", "do", "void", "throw", "yield", "await", "default"});
  return std::find(kKeywords.begin(), kKeywords.end(), word) != kKeywords.end();
}

class Scanner {
 public:
  Scanner(std::string_view source, const TokenVisitor& visit) : source_(source), visit_(visit) {}

  void scan() {
    while (at_ < source_.size()) {
      const char letter = source_[at_];
      if (is_identifier_character(letter)) {
        read_word();
      } else if (letter == '/') {
        read_slash();
      } else {
        ++at_;
        if (letter > ' ') read_mark(letter);
      }
    }
  }

 private:
  void read_word() {
    const size_t start = at_;
    while (at_ < source_.size() && is_identifier_character(source_[at_])) ++at_;
    last_ = source_.substr(start, at_ - start);
    if (!is_digit(last_[0])) visit_(SourceToken::identifier, last_);
  }

  void read_mark(char mark) {
    last_ = source_.substr(at_ - 1, 1);
    if (mark == '"' || mark == '\'') skip_string(mark);
    if (mark == '{') braces_.push_back(false);
    bool is_in_template = mark == '`';
    if (mark == '}' && !braces_.empty()) {
      is_in_template = braces_.back();
      braces_.pop_back();
    }
    if (is_in_template) skip_template_text();
  }

  void skip_string(char quote) {
    while (at_ < source_.size()) {
      const char letter = source_[at_++];
      if (letter == quote || letter == '\n') return;
      if (letter == '\\') at_ += source_.substr(at_).starts_with("\r\n") ? 2 : 1;
    }
  }

  void skip_template_text() {
    last_ = "`";
    while (at_ < source_.size()) {
      const char letter = source_[at_++];
      if (letter == '`') return;
      if (letter == '\\') ++at_;
      if (letter == '$' && source_.substr(at_).starts_with('{')) {
        last_ = source_.substr(at_++, 1);
        return braces_.push_back(true);
      }
    }
  }

  void read_slash() {
    const std::string_view rest = source_.substr(at_);
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      const std::string_view closer = rest[1] == '/' ? "\n" : "*/";
      at_ += std::min(rest.find(closer, 2), rest.size()) + closer.size();
      return;
    }
    const size_t size = follows_an_operand() ? 0 : regexp_size(rest);
    last_ = size == 0 ? "/" : ")";
    if (size != 0) visit_(SourceToken::regexp, rest.substr(0, size));
    at_ += std::max<size_t>(size, 1);
  }

  bool follows_an_operand() const {
    return is_identifier_character(last_[0]) ? !leads_an_operand(last_)
                                             : last_.find_first_of(")]\"'`") != std::string_view::npos;
  }

  // 0 if it does not end on its line. The limit keeps a long line of divisions from taking quadratic time.
  static size_t regexp_size(std::string_view text) {
    constexpr size_t kMaxSize = 16 << 10;
    bool is_in_class = false;
    for (size_t i = 1; i < std::min(text.size(), kMaxSize) && text[i] != '\n'; ++i) {
      if (text[i] == '/' && !is_in_class) return i + 1;
      is_in_class = text[i] == '[' || (is_in_class && text[i] != ']');
      if (text[i] == '\\') ++i;
    }
    return 0;
  }

  std::string_view source_;
  const TokenVisitor& visit_;
  size_t at_ = 0;
  std::string_view last_ = ";";  // The token before, which tells a division from a regular expression.
  std::vector<bool> braces_;     // The open ones; true for the ${ of a template.
};

}  // namespace

bool is_identifier_character(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || is_digit(letter) ||
         letter == '_' || letter == '$' || static_cast<unsigned char>(letter) >= 0x80;
}

void scan_source(std::string_view source, const TokenVisitor& visit) { Scanner(source, visit).scan(); }

void scan_source_files(const std::set<std::string>& paths, const TokenVisitor& visit) {
  for (const std::string& path : paths) {
    if (const auto source = symbols::read_program_file(path, kMaxFileSize)) scan_source(*source, visit);
  }
}

}  // namespace jitscope::analysis
