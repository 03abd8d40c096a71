#include "interop/io/integer_run.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/random.h"

namespace jitscope::interop {
namespace {

using testing::Random;

struct Text {
  std::string bytes;
  std::vector<uint64_t> values;
  std::vector<size_t> commas;

  void add(Random& random, size_t max_digits) {
    std::string digits(1 + random.below(max_digits), '0');
    for (char& digit : digits) digit = static_cast<char>('0' + random.below(10));
    if (random.one_in(4)) bytes += '\n';
    commas.push_back(bytes.size());
    bytes += ',' + digits;
    values.push_back(std::stoull(digits));
  }
};

void expect_start_of(const Text& text, const IntegerRun& run) {
  ASSERT_LE(run.size(), text.values.size());
  for (size_t i = 0; i < run.size(); ++i) {
    ASSERT_EQ(run.values()[i], text.values[i]) << text.bytes;
    ASSERT_EQ(run.comma_before(i), text.commas[i]);
  }
}

TEST(IntegerRun, ReadsNumbersOfEachLength) {
  Random random(1);
  IntegerRun run;
  for (size_t max_digits = 1; max_digits <= IntegerRun::kMaxDigits; ++max_digits) {
    Text text;
    while (text.values.size() < 2000) text.add(random, max_digits);
    run.scan(text.bytes);
    EXPECT_GT(run.size(), 900);
    expect_start_of(text, run);
  }
}

TEST(IntegerRun, StopsBeforeAnyOtherSpelling) {
  Random random(2);
  IntegerRun run;
  for (const char* odd : {",,1", ",\n1", ", 1", ",-1", ",1.5", ",1e3", ",1\n2", ",1\n\n", ",1]", ",\xb1",
                          ",1234567890123456789"}) {
    for (size_t count = 0; count < 100; ++count) {
      Text text;
      while (text.values.size() < count) text.add(random, 9);
      Text rest;
      while (rest.values.size() < 100) rest.add(random, 9);
      text.bytes += odd + rest.bytes;
      run.scan(text.bytes);
      expect_start_of(text, run);
    }
  }
}

TEST(IntegerRun, LeavesANumberThatTheEndMayHaveCut) {
  Random random(3);
  IntegerRun run;
  for (Text text; text.values.size() < 100;) {
    text.add(random, 9);
    const std::vector<char> exact(text.bytes.begin(), text.bytes.end());  // So that ASan sees a read past it.
    run.scan({exact.data(), exact.size()});
    EXPECT_LT(run.size(), text.values.size());
    expect_start_of(text, run);
  }
}

}  // namespace
}  // namespace jitscope::interop
