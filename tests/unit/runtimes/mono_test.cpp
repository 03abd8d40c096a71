#include <gmock/gmock.h>

#include <set>

#include "base/descriptor.h"
#include "cil/names.h"
#include "mono/method_name.h"
#include "mono/symbols/mdb_file.h"
#include "support/random.h"

namespace jitscope::mono {
namespace {

using namespace cil;
using ::testing::ElementsAre;

std::string name(const std::vector<std::string_view>& types, std::string_view method) {
  return name_as_written("App", types, method);
}

TEST(MonoNames, AreAsTheirAuthorWroteThem) {
  EXPECT_EQ(name({"Table`2", "Row"}, "Add"), "App.Table.Row.Add");
  EXPECT_EQ(name({"Job"}, ".ctor"), "App.Job..ctor");
  EXPECT_EQ(name_as_written("", std::vector<std::string_view>{"<Module>"}, "Run"), "<Module>.Run");
  // From mcs.
  EXPECT_EQ(name({"Job"}, "<Run>m__0"), "App.Job.Run.(anonymous)");
  EXPECT_EQ(name({"Job", "<Run>c__AnonStorey0"}, "<>m__0"), "App.Job.Run.(anonymous)");
  EXPECT_EQ(name({"Job", "<All>c__Iterator0"}, "MoveNext"), "App.Job.All");
  EXPECT_EQ(name({"Job", "<All>c__Iterator0"}, "Dispose"), "App.Job.All.Dispose");
  // From Roslyn.
  EXPECT_EQ(name({"Job", "<>c"}, "<Run>b__0_0"), "App.Job.Run.(anonymous)");
  EXPECT_EQ(name({"Job"}, "<Run>g__Helper|0_0"), "App.Job.Run.Helper");
  EXPECT_EQ(name({"Job", "<>c", "<<Run>b__0_0>d"}, "MoveNext"), "App.Job.Run.(anonymous)");
  EXPECT_EQ(name({"Job"}, "<Main>$"), "App.Job.Main");
  EXPECT_EQ(name({"Job"}, "<unclosed"), "App.Job.<unclosed");
}

TEST(MonoNames, OnlyADynamicMethodAmongWrappersIsTheProgramsOwn) {
  const MethodName dynamic = name_of_wrapper("(wrapper dynamic-method) object:a:b", "a:b");
  EXPECT_EQ(std::pair(dynamic.text, dynamic.is_stub), std::pair(std::string("a:b"), false));
  const MethodName native = name_of_wrapper("(wrapper managed-to-native) Libc:read", "read");
  EXPECT_EQ(std::pair(native.text, native.is_stub),
            std::pair(std::string("(wrapper managed-to-native) Libc.read"), true));
}

// The fixtures are from tests/programs/mono/Split.cs and Burn.cs, by mcs and by Roslyn.
struct Format {
  const char* fixture;
  std::unique_ptr<SymbolFile> (*open)(std::string_view);

  std::string bytes() const { return read_file(std::string(JITSCOPE_FIXTURES) + '/' + fixture).value_or(""); }
};

constexpr std::array kFormats = {Format{"Split.exe.mdb", open_mdb}, Format{"Split.pdb", open_portable_pdb}};
constexpr uint32_t kFirstMethod = 0x06000001;

std::set<std::string> places_of(const SymbolFile& file, uint32_t token) {
  std::set<std::string> places;
  for (const SourcePoint& point : file.points_of(token)) {
    if (point.line != 0) places.insert(file.file_name(point.file) + ':' + std::to_string(point.line));
  }
  return places;
}

TEST(MonoSymbolFiles, GiveTheLinesOfAMethodAndRefuseEachOther) {
  for (const Format& format : kFormats) {
    const std::string bytes = format.bytes();
    const auto file = format.open(bytes);
    ASSERT_NE(file, nullptr) << format.fixture;
    EXPECT_THAT(places_of(*file, kFirstMethod),
                ElementsAre("/src/Split.cs:4", "/src/Split.cs:5", "/src/Split.cs:6"));
    EXPECT_THAT(file->points_of(kFirstMethod + 100), ElementsAre());
    EXPECT_EQ(kFormats[&format == kFormats.data() ? 1 : 0].open(bytes), nullptr);
  }
}

TEST(MonoSymbolFiles, CutOrDamagedGiveNoMoreThanTheyHold) {
  testing::Random random(9);
  for (const Format& format : kFormats) {
    const std::string whole = format.bytes();
    for (int round = 0; round < 3000; ++round) {
      std::string bytes = whole.substr(0, random.one_in(4) ? 1 + random.below(whole.size()) : whole.size());
      for (uint64_t left = random.below(6); left > 0; --left)
        bytes[random.below(bytes.size())] = static_cast<char>(random.any());
      const auto file = format.open(bytes);
      for (uint32_t token = kFirstMethod - 1; file && token < kFirstMethod + 8; ++token)
        ASSERT_LE(places_of(*file, token).size(), bytes.size());
    }
  }
}

}  // namespace
}  // namespace jitscope::mono
