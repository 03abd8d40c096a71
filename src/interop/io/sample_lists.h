#pragma once

// Reads the long number arrays of a JSON profile straight from its text. They have an item for each sample,
// and would take ten times as much memory in a parsed document.

#include <rapidjson/document.h>

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace jitscope::interop {

// The arrays named `samples`, `timeDeltas` and `timestamps` can then be read only as a SampleList, and point
// into `text`.
rapidjson::ParseResult parse_with_sample_lists(std::string_view text, rapidjson::Document& document);

class SampleList {
 public:
  // The items of such an array in the document, or none.
  explicit SampleList(std::span<const rapidjson::Value> stand_in);

  size_t size() const { return size_; }

  // The next item, unless it is no number.
  std::optional<double> take_number();

  // Gives the next item to `numbers`. Returns false unless it is an array of numbers.
  bool take_numbers(std::vector<double>& numbers);

 private:
  bool take_token(char token);
  void skip_separators();

  std::string_view rest_;
  size_t size_ = 0;
};

}  // namespace jitscope::interop
