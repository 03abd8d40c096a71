#include <gtest/gtest.h>

#include "deno/signatures.h"

namespace jitscope::deno {
namespace {

constexpr uint64_t kLoadAddress = 0x10000;

// Each function makes a frame, has `body`, and is padded to 32 bytes.
std::string functions_with(std::initializer_list<std::string_view> bodies) {
  std::string code;
  for (const std::string_view body : bodies) {
    code += "\x55\x48\x89\xe5" + std::string(body);
    code.resize((code.size() + 31) / 32 * 32, '\xcc');
  }
  return code;
}

TEST(DenoSignatures, GiveAFunctionAndWhatItCalls) {
  const std::string code = functions_with({"\x53", "\x50\xe8\xd6\xff\xff\xff\x90\x90\xc3"});
  uint64_t function = 0;
  uint64_t callee = 0;
  const std::vector<Signature> signatures = {{"f", "= 55 48 89 e5 50 e8 -> @c c3", {&function, &callee}}};
  EXPECT_EQ(find_signatures({code, kLoadAddress}, signatures), nullptr);
  EXPECT_EQ(function, kLoadAddress + 32);
  EXPECT_EQ(callee, kLoadAddress);
}

TEST(DenoSignatures, NeedExactlyOneMatch) {
  const std::string code = functions_with({"\xe8\1\1\1\1\x53", "\xe8\2\2\2\2\x53", "\x50"});
  const auto missing = [&](std::string_view pattern) {
    const std::vector<Signature> signatures = {{"f", pattern}};
    return find_signatures({code, kLoadAddress}, signatures) != nullptr;
  };
  EXPECT_FALSE(missing("55 48 89 e5 50"));
  EXPECT_TRUE(missing("55 48 89 e5 e8 .... 53"));
  EXPECT_TRUE(missing("55 48 89 e5 51"));
  EXPECT_TRUE(missing("55 48 89 e5 50 @20 00"));  // Past the end of the code.
}

}  // namespace
}  // namespace jitscope::deno
