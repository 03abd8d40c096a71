#include "injection/environment.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "capture/transport/protocol.h"

namespace jitscope {
namespace {

using Entries = std::vector<std::string>;

constexpr Injection kInjection{"jitscope/1/x,00,", "/opt/preload.so"};
constexpr Injection kWithWrappers{kInjection.session, kInjection.preload, "/opt/malloc.so"};

std::vector<char*> pointers_to(Entries& entries) {
  std::vector<char*> pointers;
  for (std::string& entry : entries) pointers.push_back(entry.data());
  pointers.push_back(nullptr);
  return pointers;
}

Entries entries_of(char** environment) {
  Entries entries;
  for (; *environment != nullptr; ++environment) entries.emplace_back(*environment);
  return entries;
}

Entries injected(Entries entries, Injection injection = kInjection) {
  const std::vector<char*> pointers = pointers_to(entries);
  std::vector<char> room(injected_size(pointers.data(), injection));
  return entries_of(inject(pointers.data(), injection, room.data()));
}

Entries withdrawn(Entries entries, Injection injection = kInjection) {
  std::vector<char*> pointers = pointers_to(entries);
  const std::vector<char*> originals = pointers;
  char** environment = withdraw(pointers.data(), injection);
  Entries result = entries_of(environment);
  EXPECT_EQ(environment + result.size(), &pointers.back());
  for (char* entry : pointers) {
    if (std::find(originals.begin(), originals.end(), entry) == originals.end()) std::free(entry);
  }
  return result;
}

TEST(Injection, AddsOurPartsBesideTheUsersOwn) {
  EXPECT_THAT(
      injected({"LD_PRELOAD=own.so", "A=b", "ASAN_OPTIONS=x=1"}),
      testing::ElementsAre("LD_PRELOAD=own.so:/opt/preload.so", "A=b",
                           "ASAN_OPTIONS=verify_asan_link_order=0:x=1", "JITSCOPE_SESSION=jitscope/1/x,00,"));
}

TEST(Injection, PutsTheMallocWrappersBeforeTheUsersAllocator) {
  EXPECT_EQ(injected({"LD_PRELOAD=own.so"}, kWithWrappers)[0],
            "LD_PRELOAD=/opt/malloc.so:own.so:/opt/preload.so");
}

TEST(Injection, WithdrawingRestoresAnyEnvironmentInItsOrder) {
  const Entries names = {
      "LD_PRELOAD=", "ASAN_OPTIONS=", "LD_PRELOAD_X=", "PATH=", "JITSCOPE_SESSIONS=", "", "="};
  const Entries values = {"", ":", "a.so", "a.so b.so:", "/opt/preload.so.1", "x=1:y=2"};
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    Entries own(random() % 6);
    for (std::string& entry : own) entry = names[random() % names.size()] + values[random() % values.size()];
    ASSERT_EQ(withdrawn(injected(own)), own);
    ASSERT_EQ(withdrawn(injected(own, kWithWrappers), kWithWrappers), own);
  }
}

TEST(Injection, WithdrawsOurPartFromTheMiddleOfAList) {
  EXPECT_THAT(withdrawn({"JITSCOPE_SESSION=x", "LD_PRELOAD=a.so:/opt/preload.so:b.so"}),
              testing::ElementsAre("LD_PRELOAD=a.so:b.so"));
}

TEST(SessionVariable, CarriesTheSettingsAndRejectsOtherText) {
  using capture::SessionVariable;
  const SessionVariable sent{
      "jitscope/1/x",
      {.token = "t", .calls = {.enabled = true, .globs = "a/*,b"}, .allocations = {.probability = 0.1}}};
  const std::string text = sent.to_string(Entries{"/bin/one", "t,wo"});
  EXPECT_THAT(text, testing::EndsWith(",/one/t,wo"));
  const auto received = SessionVariable::parse(text);
  ASSERT_TRUE(received);
  EXPECT_EQ(received->socket_name, "jitscope/1/x");
  EXPECT_EQ(received->settings.calls.globs, "a/*,b");
  EXPECT_EQ(received->settings.allocations.probability, 0.1);
  for (const char* other :
       {"", ",", "a,,", "a,zz,", "a,ff,", "jitscope/1/x,0123456789abcdef0123456789abcdef,8388608"})
    EXPECT_FALSE(SessionVariable::parse(other)) << other;
}

}  // namespace
}  // namespace jitscope
