#include "format/crc32.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include "support/random.h"

namespace jitscope::format {
namespace {

TEST(Crc32, IsThatOfZlibAtEveryLength) {
  testing::Random random(1);
  for (std::string bytes; bytes.size() < 300; bytes += static_cast<char>(random.any())) {
    ASSERT_EQ(crc32(bytes), crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
  }
}

}  // namespace
}  // namespace jitscope::format
