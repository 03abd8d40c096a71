#include "arch/dart/code_pattern.h"

#include <algorithm>
#include <set>

namespace jitscope::dart {

CodePattern::CodePattern(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (size_t at = 0; at + 2 <= text.size(); at += 3) {
    Byte& byte = bytes_.emplace_back(Byte{.is_operand = text[at] == '#'});
    for (const char letter : text.substr(at, 2)) {
      const size_t digit = kDigits.find(letter);
      byte.value = byte.value << 4 | (digit != kDigits.npos ? digit : 0);
      byte.mask = byte.mask << 4 | (digit != kDigits.npos ? 15 : 0);
    }
  }
}

std::vector<CodePattern::Match> CodePattern::find_all(std::span<const uint8_t> code) const {
  const auto fits = [](uint8_t found, Byte wanted) { return (found & wanted.mask) == wanted.value; };
  std::vector<Match> matches;
  for (auto at = code.begin();
       (at = std::search(at, code.end(), bytes_.begin(), bytes_.end(), fits)) != code.end(); ++at) {
    Match& match = matches.emplace_back(Match{&*at, &*at + bytes_.size(), 0});
    for (size_t i = bytes_.size(); i-- > 0;) {
      if (bytes_[i].is_operand) match.operand = match.operand << 8 | match.start[i];
    }
  }
  return matches;
}

bool find_operand(const VmSymbols& symbols, std::string_view function, std::string_view pattern,
                  uint32_t& operand) {
  std::set<uint32_t> operands;
  for (const VmSymbols::Code overload : symbols.find(function)) {
    for (const CodePattern::Match& match : CodePattern(pattern).find_all(overload))
      operands.insert(match.operand);
  }
  if (operands.size() == 1) operand = *operands.begin();
  return operands.size() == 1;
}

}  // namespace jitscope::dart
