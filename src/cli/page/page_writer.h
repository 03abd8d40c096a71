#pragma once

// Encodes a page's data. viewer/data.ts decodes it.

#include <algorithm>
#include <cmath>

#include "cli/common/report.h"

namespace jitscope::cli {

// The data of a page: JSON, and beside it the long columns of numbers, which a browser can use without
// parsing.
class PageWriter : public JsonWriter {
 public:
  // The JSON gets its place, and the size of an element: 1, 2 or 4 for unsigned integers, and 8 for doubles.
  template <class Range, class ValueOf>
  void column(std::string_view key, const Range& range, ValueOf value_of) {
    std::vector<double> numbers;
    numbers.reserve(range.size());
    for (const auto& element : range) numbers.push_back(static_cast<double>(value_of(element)));
    double most = 0;
    for (const double number : numbers)
      most = std::max(most, number == std::floor(number) ? number : HUGE_VAL);
    object(key, [&] {
      most <= UINT8_MAX    ? append<uint8_t>(numbers)
      : most <= UINT16_MAX ? append<uint16_t>(numbers)
      : most <= UINT32_MAX ? append<uint32_t>(numbers)
                           : append<double>(numbers);
    });
  }

  // The columns, the JSON, and the size of the columns as a double.
  std::string take_bytes() {
    const auto size = static_cast<double>(bytes_.size());
    bytes_ += text();
    put(size);
    return std::move(bytes_);
  }

 private:
  template <class Number>
  void put(Number number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  template <class Number>
  void append(const std::vector<double>& numbers) {
    bytes_.resize((bytes_.size() + sizeof(Number) - 1) / sizeof(Number) * sizeof(Number));
    field("at", bytes_.size());
    field("length", numbers.size());
    field("size", sizeof(Number));
    for (const double number : numbers) put(static_cast<Number>(number));
  }

  std::string bytes_;
};

}  // namespace jitscope::cli
