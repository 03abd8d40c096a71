#pragma once

// Builds a JSON document in memory.

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "analysis/model/text.h"

namespace jitscope::interop {

// Writes JSON whose nesting follows that of the code. Text of any bytes comes out as valid UTF-8.
class JsonWriter {
 public:
  std::string_view text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

  // A number, text, an optional of either, nullptr, or a function that writes one value.
  template <class T>
  void value(const T& content) {
    if constexpr (std::is_same_v<T, std::nullptr_t>) {
      writer_.Null();
    } else if constexpr (std::is_same_v<T, bool>) {
      writer_.Bool(content);
    } else if constexpr (std::is_unsigned_v<T>) {
      writer_.Uint64(content);
    } else if constexpr (std::is_integral_v<T>) {
      writer_.Int64(content);
    } else if constexpr (std::is_floating_point_v<T>) {
      writer_.Double(content);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      const std::string clean = analysis::valid_utf8(content);
      writer_.String(clean.data(), static_cast<rapidjson::SizeType>(clean.size()));
    } else if constexpr (std::is_invocable_v<T>) {
      content();
    } else {
      content ? value(*content) : value(nullptr);
    }
  }

  template <class T>
  void field(std::string_view key, const T& content) {
    value(key);
    value(content);
  }

  template <class Body>
  void object(Body write_fields) {
    writer_.StartObject();
    write_fields();
    writer_.EndObject();
  }

  template <class Body>
  void object(std::string_view key, Body write_fields) {
    value(key);
    object(write_fields);
  }

  template <class Body>
  void array(Body write_elements) {
    writer_.StartArray();
    write_elements();
    writer_.EndArray();
  }

  template <class Body>
  void array(std::string_view key, Body write_elements) {
    value(key);
    array(write_elements);
  }

  // An array of value_of(element).
  template <class Range, class ValueOf>
  void values(std::string_view key, const Range& range, ValueOf value_of) {
    array(key, [&] {
      for (const auto& element : range) value(value_of(element));
    });
  }

  template <class Range>
  void values(std::string_view key, const Range& range) {
    values(key, range, [](const auto& element) { return element; });
  }

  // An array with an object for each element.
  template <class Range, class Body>
  void objects(std::string_view key, const Range& range, Body write_fields) {
    array(key, [&] {
      for (const auto& element : range) object([&] { write_fields(element); });
    });
  }

 private:
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

}  // namespace jitscope::interop
