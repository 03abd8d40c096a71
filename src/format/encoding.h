#pragma once

// Converts values to bytes and back. Integers are unsigned LEB128, text and lists start with their size, and
// a struct is its fields in order. Encoding allocates only if the sink does, so it can run in a signal
// handler.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "base/varint.h"

namespace jitscope::format {

// Lists the members of a struct that are stored, in their order in the file.
#define JITSCOPE_FIELDS(...)                      \
  auto fields() { return std::tie(__VA_ARGS__); } \
  auto fields() const { return std::tie(__VA_ARGS__); }

template <class T>
concept Integer = std::is_unsigned_v<T> || std::is_enum_v<T>;

template <class T>
concept Text = std::is_same_v<T, std::string_view> || std::is_same_v<T, std::string>;

template <class T>
concept Struct = requires(T value) {
  value.fields();
};

// Lets a map with string keys be searched with a string_view.
struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name.
};

// A sink is anything with std::string's push_back and append. This one only measures.
struct SizeSink {
  size_t size = 0;
  void push_back(char /*byte*/) { ++size; }
  void append(const char* /*bytes*/, size_t count) { size += count; }
};

// Appends at most `max_size` bytes to a string. It makes room once, because a check for each byte would be
// most of the cost.
class BoundedSink {
 public:
  BoundedSink(std::string& out, size_t max_size) : out_(out) {
    out.resize(out.size() + max_size);
    next_ = out.data() + out.size() - max_size;
  }
  BoundedSink(const BoundedSink&) = delete;
  BoundedSink& operator=(const BoundedSink&) = delete;
  ~BoundedSink() { out_.resize(next_ - out_.data()); }

  void push_back(char byte) { *next_++ = byte; }
  void append(const char* bytes, size_t count) { next_ = std::copy_n(bytes, count, next_); }

 private:
  std::string& out_;
  char* next_;
};

template <class Sink, class T>
void encode(Sink& sink, const T& value) {
  if constexpr (Integer<T>) {
    write_varint(sink, static_cast<uint64_t>(value));
  } else if constexpr (Text<T>) {
    encode(sink, value.size());
    sink.append(value.data(), value.size());
  } else if constexpr (Struct<T>) {
    std::apply([&](const auto&... field) { (encode(sink, field), ...); }, value.fields());
  } else {
    encode(sink, value.size());
    for (const auto& element : value) encode(sink, element);
  }
}

template <class T>
size_t encoded_size(const T& value) {
  SizeSink sink;
  encode(sink, value);
  return sink.size;
}

// Reads untrusted bytes. After the first fault it yields zeros and ok() is false.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  uint64_t integer() {
    const auto value = read_varint([this] { return done() ? std::nullopt : std::optional(byte()); });
    return value ? *value : fail();
  }

  uint8_t byte() {
    if (rest_.empty()) return static_cast<uint8_t>(fail());
    const auto value = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return value;
  }

  // Reads a count of items that each take at least one byte. It fails if fewer bytes remain.
  size_t count() {
    const uint64_t value = integer();
    return value <= rest_.size() ? value : fail();
  }

  std::string_view text() {
    const size_t size = count();
    const std::string_view value = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return value;
  }

  template <class T>
  void read(T& value) {
    if constexpr (Integer<T>) {
      value = static_cast<T>(integer());
    } else if constexpr (Text<T>) {
      value = text();
    } else if constexpr (Struct<T>) {
      std::apply([this](auto&... field) { (this->read(field), ...); }, value.fields());
    } else {
      value.clear();
      for (size_t left = count(); left > 0 && ok_; --left) read(value.emplace_back());
    }
  }

 private:
  uint64_t fail() {
    ok_ = false;
    rest_ = {};
    return 0;
  }

  std::string_view rest_;
  bool ok_ = true;
};

// Records grow at their end: fields that an older writer did not know keep their default, and those of a
// newer writer are ignored. Views in `record` point into `payload`.
template <Struct Record>
bool decode_record(std::string_view payload, Record& record) {
  Decoder decoder(payload);
  std::apply([&](auto&... field) { ((decoder.done() ? void() : decoder.read(field)), ...); },
             record.fields());
  return decoder.ok();
}

}  // namespace jitscope::format
