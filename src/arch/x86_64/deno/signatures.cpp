#include "deno/signatures.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace jitscope::deno {
namespace {

constexpr size_t kAlignment = 16;
constexpr size_t kDistanceSize = 4;
constexpr std::string_view kPrologue = "\x55\x48\x89\xe5";  // push rbp; mov rbp, rsp

class Pattern {
 public:
  explicit Pattern(std::string_view signature) {
    for (size_t at = 0; at < signature.size();) {
      const std::string_view word = signature.substr(at, signature.find(' ', at) - at);
      at += word.size() + 1;
      size_t number = 0;
      std::from_chars(word.data() + (word.starts_with('@') ? 1 : 0), word.data() + word.size(), number, 16);
      if (word == "->") distances_.push_back(size_);
      if (word == "=") {
        gives_start_ = true;
      } else if (word == "->" || word == "....") {
        size_ += kDistanceSize;
      } else if (word.starts_with('@')) {
        size_ = number;
      } else {
        bytes_.push_back({size_++, static_cast<char>(number)});
      }
    }
    // Most functions begin alike, so the last bytes reject them soonest.
    std::ranges::reverse(bytes_);
  }

  bool matches(std::string_view code) const {
    return code.size() >= size_ &&
           std::ranges::all_of(bytes_, [&](const Byte& byte) { return code[byte.offset] == byte.value; });
  }

  // For code that matches, and is loaded at `address`.
  std::vector<uint64_t> results_in(std::string_view code, uint64_t address) const {
    std::vector<uint64_t> results;
    if (gives_start_) results.push_back(address);
    for (const size_t offset : distances_) {
      int32_t distance = 0;
      std::memcpy(&distance, &code[offset], sizeof distance);
      results.push_back(address + offset + sizeof distance + distance);
    }
    return results;
  }

 private:
  struct Byte {
    size_t offset;
    char value;
  };

  std::vector<Byte> bytes_;
  size_t size_ = 0;
  bool gives_start_ = false;
  std::vector<size_t> distances_;
};

}  // namespace

// Only aligned functions that begin by making a frame are candidates.
const char* find_signatures(const runtimes::Segment& code, std::span<const Signature> signatures) {
  std::vector<Pattern> patterns;
  patterns.reserve(signatures.size());
  for (const Signature& signature : signatures) patterns.emplace_back(signature.pattern);
  std::vector<std::vector<size_t>> matches(patterns.size());
  for (size_t at = -code.address % kAlignment; at + kAlignment <= code.bytes.size(); at += kAlignment) {
    if (std::memcmp(&code.bytes[at], kPrologue.data(), kPrologue.size()) != 0) continue;
    for (size_t i = 0; i < patterns.size(); ++i) {
      if (patterns[i].matches(code.bytes.substr(at))) matches[i].push_back(at);
    }
  }
  for (size_t i = 0; i < patterns.size(); ++i) {
    if (matches[i].size() != 1) return signatures[i].name;
    const size_t at = matches[i].front();
    const std::vector<uint64_t> results = patterns[i].results_in(code.bytes.substr(at), code.address + at);
    if (results.size() != signatures[i].results.size()) return signatures[i].name;
    for (size_t k = 0; k < results.size(); ++k)
      std::memcpy(signatures[i].results[k], &results[k], sizeof(void*));
  }
  return nullptr;
}

}  // namespace jitscope::deno
