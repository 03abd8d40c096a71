#pragma once

// Packs and unpacks the table in a code_added record that maps code offsets to source positions. Readers keep
// it packed until a sample needs it.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "format/encoding.h"

namespace jitscope::format {

struct Position {
  uint32_t offset = 0;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t inlined_call = 0;
  bool operator==(const Position&) const = default;
};

class PositionPacker {
 public:
  explicit PositionPacker(size_t expected_count = 0) { bytes_.reserve(5 * expected_count); }

  // Offsets must not decrease.
  void add(const Position& position) {
    encode(bytes_, position.offset - last_.offset);
    encode(bytes_, zigzag(uint64_t{position.line} - last_.line));
    encode(bytes_, position.column);
    encode(bytes_, position.inlined_call);
    last_ = position;
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
  Position last_;
};

inline std::vector<Position> unpack_positions(std::string_view bytes) {
  std::vector<Position> positions;
  Position position;
  for (Decoder decoder(bytes); !decoder.done();) {
    position.offset += static_cast<uint32_t>(decoder.integer());
    position.line += static_cast<uint32_t>(unzigzag(decoder.integer()));
    decoder.read(position.column);
    decoder.read(position.inlined_call);
    if (decoder.ok()) positions.push_back(position);
  }
  return positions;
}

}  // namespace jitscope::format
