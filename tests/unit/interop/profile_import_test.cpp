#include <gmock/gmock.h>

#include <map>
#include <protozero/pbf_writer.hpp>

#include "analysis/cpu/hot_spots.h"
#include "interop/output/exporters.h"
#include "perf_files/jitdump.h"
#include "support/imported.h"
#include "support/random.h"

namespace jitscope::testing {
namespace {

using analysis::Profile;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string utf16(std::string_view ascii, bool is_big_endian) {
  std::string bytes = is_big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char letter : ascii)
    bytes += is_big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return bytes;
}

std::string utf32(std::string_view ascii) {
  std::string bytes = {'\xff', '\xfe', 0, 0};
  for (const char letter : ascii) bytes += {letter, 0, 0, 0};
  return bytes;
}

TEST(Collapsed, ReadsTheSameInEverySpelling) {
  const std::string plain = "{main};do work 3\n#run;b 2\n{main};do work 1\n";
  for (const std::string& text :
       {plain, "\xef\xbb\xbf" + plain, utf16(plain, true), utf16(plain, false), utf32(plain),
        std::string("\r\n# duration: 99\r\n{main};do work\t4 \r\n\r\n// 7\r\n  #run; b;   2"),
        std::string("#total: 6\r{main};do work 4.0\r#run;b 2e0\rc 0\r")}) {
    const Profile profile = import_content(text);
    EXPECT_EQ(weights_of(profile), (Weights{{"{main};do work", 4}, {"#run;b", 2}})) << text;
    EXPECT_THAT(profile.warnings, ElementsAre());
  }
}

TEST(Collapsed, SaysWhatItSkipsAndWhatIsAmbiguous) {
  const Profile profile = import_content("a;b 1\n\nno count\nb 2\nnor here\n");
  EXPECT_EQ(profile.skipped_lines, 2U);
  EXPECT_THAT(profile.warnings,
              ElementsAre(HasSubstr("skipped 2 lines without a count at the end, first at line 3")));
  EXPECT_THAT(refusal_of("a 1\r\nb 1,234\r\n"), HasSubstr("line 2: the count 1,234 is ambiguous"));
  EXPECT_THAT(refusal_of("a -1\n"), HasSubstr("line 1: the count -1 is negative"));
  EXPECT_THAT(refusal_of("a 99999999999999999999\n"), HasSubstr("out of range"));
  EXPECT_THAT(refusal_of("just some words\n"), HasSubstr("no line has a stack and a count"));
  EXPECT_THAT(import_content("a;b 1 2\nc 3 4\n").warnings, ElementsAre(HasSubstr("two numbers")));
  EXPECT_THAT(import_content("7f00 20 worker 3\n").warnings,
              ElementsAre(HasSubstr("line 1: this could be a perf map")));
  EXPECT_EQ(weights_of(import_content("add face 3\n")), (Weights{{"add face", 3}}));
}

TEST(Collapsed, SkipsATitleOrSaysThatItCountsOne) {
  const std::string stacks = "main;work 3\nmain 1\n";
  for (const std::string title : {"CPU profile\n\n", "Exported on 2024-01-02\n", "stack\tcount\n"}) {
    const Profile profile = import_content(title + stacks);
    EXPECT_EQ(weights_of(profile), weights_of(import_content(stacks)));
    EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("skipped 1 line")));
  }
  for (const std::string title : {"Profile of run 12\n", "Run 12\n\n"}) {
    EXPECT_THAT(import_content(title + stacks).warnings,
                ElementsAre(HasSubstr("line 1: it is read as a stack with the count 12; if it is a title")));
  }
  for (const char* text : {"idle 12\nmain;work 3\n", "Web Content 12\nWeb Content;work 3\n",
                           "static void Main() 2\n0x7f00 1\n(garbage collector) 4\n", "12;main 3\n"})
    EXPECT_THAT(import_content(text).warnings, ElementsAre()) << text;
}

TEST(Collapsed, IsNotAnyTextWhoseLinesEndInNumbers) {
  for (const char* text : {"12 40\n13 500\n31 500\n", "12 40 300\n1 2 3\n", "1;2;3 4\n5;6;7 8\n",
                           "2024-01-02 12:00:01 GET /a 200\n2024-01-02 12:00:02 GET /b 404\n",
                           "The build took far longer than 20\n", "width = 80\nheight = 24\n",
                           "9 40 300 a.c\n7 9 80 b.c\n1016 49 380 total\n", "Threads:\t1\nPid:\t77\n",
                           "Chapter 1\nIt was late.\nChapter 2\n", "fn=main\n12 40\ncalls=2 30\n13 500\n",
                           "Usage\nas in\nmain;f 3\nand so\non\n"})
    EXPECT_THAT(refusal_of(text), HasSubstr("is not a jitscope recording")) << text;
}

TEST(Imports, NameTheFormatsThatTheyDoNotRead) {
  using namespace std::string_literals;
  const std::map<std::string, std::string> files = {
      {"callgrind", "version: 1\nevents: Ir\n\nfl=a.c\nfn=f\n3 9\n"},
      {"massif", "desc: (none)\ncmd: ./a\ntime_unit: i\n"},
      {"perf.data", "PERFILE2h\0\0\0"s},
      {"`perf report`",
       "# Samples: 4\n# Overhead  Command  Symbol\n# ........  .......  ......\n 50.00% a f\n"},
      {"bpftrace", "Attaching 1 probe...\n@[\n    f+4\n    main+9\n]: 3\n"},
      {"DTrace", "\n    a.out`f+0x4\n    a.out`main+0x9\n      3\n"},
      {"pprof's older", "heap profile: 1: 64 [2: 128] @ heap/1048576\n1: 64 [2: 128] @ 0x41 0x52\n"},
      {"Flight Recorder", "FLR\0\0\2\0\1"s},
      {"zstd", "\x28\xb5\x2f\xfd\x04"}};
  for (const auto& [name, content] : files)
    EXPECT_THAT(refusal_of(content), ::testing::AllOf(HasSubstr(name), HasSubstr("does not read")));
  for (const char* text : {"events: click;run 3\n", "FLR;gmon 1\n", "<html>;f 1\n", "PK;BZh 1\n"})
    EXPECT_EQ(refusal_of(text), "");
}

TEST(PerfMap, ReadsEachSpellingOfANumber) {
  const Profile profile =
      import_content("0x7F00 0x20 int A.b(int)\r\n00007f20\t1f\tc\n half a line\n7f10 8 d");
  ASSERT_EQ(profile.loads.size(), 3U);
  EXPECT_EQ(profile.functions[profile.loads[0].function].name, "int A.b(int)");
  EXPECT_EQ(profile.loads[1].size, 0x1fU);
  EXPECT_THAT(profile.warnings,
              ElementsAre(HasSubstr("skipped 1 line"), HasSubstr("line 4: entries that overlap")));
}

const std::string kCpuProfile = R"json({"nodes":[
{"id":9,"parent":4,"callFrame":{"functionName":"b\ud800\ud83d\ude00\\ud800","url":"file:///a%20b.js","lineNumber":6}},
{"id":1,"callFrame":{"functionName":"(root)"},"children":[4]},
{"id":4,"callFrame":{"functionName":"","url":"a.js","lineNumber":0}}],
"startTime":1000,"endTime":1200,"samples":[4,9,4],"timeDeltas":[100,-20,100]})json";

TEST(CpuProfile, AddsNegativeDeltasUp) {
  const Profile profile = import_content(kCpuProfile, {.sample_index = "wall"});
  EXPECT_EQ(profile.samples.back().time, 180'000U);
  EXPECT_EQ(weights_of(profile),
            (Weights{{"(anonymous)", 100'000}, {"(anonymous);b\uFFFD😀\\ud800", 20'000}}));
  const analysis::Function& function = profile.function_of(profile.stacks[profile.samples[0].stack].frame);
  EXPECT_EQ(function.file, "/a b.js");
  EXPECT_EQ(function.line, 7U);
}

TEST(CpuProfile, WithoutSamplesHasItsHitCounts) {
  EXPECT_EQ(
      weights_of(import_content(utf16(
          R"json({"head":{"functionName":"(root)","children":[{"functionName":"f","hitCount":5}]}})json",
          false))),
      (Weights{{"f", 5}}));
}

TEST(CpuProfile, ReadsItsListsInEverySpelling) {
  std::string text = kCpuProfile;
  text.replace(text.find("[4,9,4]"), 7,
               "[ 4.0 ,\r\n\t9e0,4\n], \"other\":{\"samples\":[[1],{\"samples\":[]}]}");
  EXPECT_EQ(weights_of(import_content(text, {.sample_index = "wall"})),
            weights_of(import_content(kCpuProfile, {.sample_index = "wall"})));
}

TEST(CpuProfile, FaultsAreNamed) {
  const auto with = [](std::string_view from, std::string_view to) {
    return refusal_of(changed(kCpuProfile, from, to));
  };
  EXPECT_THAT(with("[4,9,4]", "[4,8,4]"), HasSubstr("it has no node 8"));
  EXPECT_THAT(with("[4,9,4]", "[[4],9,4]"), HasSubstr("the id of a node is not a number"));
  EXPECT_THAT(with("[4,9,4]", "7"), HasSubstr("samples is not a list"));
  EXPECT_THAT(with("[100,-20,100]", R"([100,"1",100])"), HasSubstr("a time is not a number"));
  EXPECT_THAT(with("[100,-20,100]", "[100]"), HasSubstr("3 samples, but 1 times"));
  EXPECT_THAT(with(R"({"id":4,)", R"({"id":4,"parent":9,)"), HasSubstr("its own ancestor"));
  EXPECT_THAT(with("[4]}", "[4}"), HasSubstr("line 3"));
  EXPECT_THAT(refusal_of(kCpuProfile.substr(0, kCpuProfile.size() - 1)), HasSubstr("may have been cut"));
}

// Its ids are no indexes, its numbers are not packed, and its strings come last.
std::string pprof_with(uint64_t location, int64_t value) {
  std::string bytes;
  protozero::pbf_writer file(bytes);
  const auto add = [](protozero::pbf_writer& parent, uint32_t tag,
                      std::initializer_list<std::pair<uint32_t, int64_t>> fields) {
    protozero::pbf_writer message(parent, tag);
    for (const auto& [field, number] : fields) message.add_int64(field, number);
  };
  add(file, 2, {{1, location}, {2, 2}, {2, value}});
  add(file, 1, {{1, 1}, {2, 2}});
  add(file, 1, {{1, 3}, {2, 4}});
  add(file, 5, {{1, 70}, {2, 5}});
  add(file, 5, {{1, 60}, {2, 6}});
  {
    protozero::pbf_writer message(file, 4);
    message.add_uint64(1, 900);
    add(message, 4, {{1, 70}});
    add(message, 4, {{1, 60}});
  }
  for (const char* text : {"", "samples", "count", "delay", "milliseconds", "inlined", "outer"})
    file.add_string(6, text);
  return bytes;
}

TEST(Pprof, TakesTheLastTypeUnlessAsked) {
  EXPECT_EQ(weights_of(import_content(pprof_with(900, 7))), (Weights{{"outer;inlined", 7'000'000}}));
  EXPECT_EQ(total_time(import_content(pprof_with(900, 7), {.sample_index = "samples"})), 2U);
  EXPECT_THAT(refusal_of(pprof_with(901, 7)), HasSubstr("it has no location 901"));
  EXPECT_THAT(refusal_of(pprof_with(900, -7)), HasSubstr("negative values"));
}

TEST(Jitdump, CutAtAnyByteGivesItsWholeRecords) {
  using namespace perf_files;
  const std::string header = jitdump_header(1, 7);
  const std::string first = header + jitdump_load({10, 7, 7, 0x1000, 5, 1}, "first", {{0, 12, "a.c"}});
  const std::string second = first + jitdump_load({20, 7, 7, 0x1002, 3, 2}, "second", {});
  const std::string whole = second + jitdump_move({30, 7, 7, 0x2000, 3, 2}, 0x1002);
  for (size_t size = 4; size < header.size(); ++size)
    EXPECT_THAT(refusal_of(whole.substr(0, size)), HasSubstr("is cut"));
  for (size_t size = header.size(); size <= whole.size(); ++size) {
    const Profile profile = import_content(whole.substr(0, size));
    EXPECT_EQ(profile.loads.size(), size >= second.size() ? 2U : size >= first.size() ? 1U : 0U);
    if (size > first.size()) {
      EXPECT_EQ(profile.file.complete(), size == second.size() || size == whole.size());
    }
  }
  std::string newer = whole;
  newer[4] = 2;
  const Profile profile = import_content(newer);
  EXPECT_EQ(profile.functions[profile.loads.at(0).function].line, 12U);
  EXPECT_EQ(profile.loads.at(1).evicted, 1U);
  EXPECT_TRUE(profile.moves.at(0).known);
  newer[4] = 3;
  EXPECT_THAT(refusal_of(newer), HasSubstr("version 3"));
}

TEST(Imports, GiveBackWhatTheExportsWrote) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    TestRecording recording;
    for (Address i = 1; i <= 6; ++i) recording.code(i << 12, "f " + std::to_string(i) + "()");
    for (int i = 0; i < 40; ++i) {
      std::vector<Address> frames(1 + random.below(5));
      for (Address& frame : frames) frame = (1 + random.below(6)) << 12;
      recording.sample(frames, 1000 * (1 + random.below(2000)));
    }
    const Profile profile = load(recording.finish());
    EXPECT_EQ(weights_of(import_content(interop::export_pprof(profile))), weights_of(profile));
    EXPECT_EQ(weights_of(import_content(interop::export_collapsed(profile))), weights_of(profile));
    EXPECT_EQ(weights_of(import_content(interop::export_cpuprofile(profile).content, {.prefers_time = true})),
              weights_of(profile));
    for (const std::string& text : {interop::export_chrome(profile).content,
                                    interop::export_speedscope(profile), interop::export_firefox(profile)})
      EXPECT_EQ(weights_of(import_content(text)), weights_of(profile)) << text;
  }
}

TEST(Imports, ReadOrRefuseAnyDamage) {
  Random random(1);
  const std::string dump = perf_files::jitdump_header(1, 7) +
                           perf_files::jitdump_load({10, 7, 7, 0x1000, 5, 1}, "f", {{0, 1, "a"}});
  for (const std::string& whole : {kCpuProfile, pprof_with(900, 7), dump, utf16("a;b 1.5\nc 2\n", true)}) {
    std::vector<bool> refused;
    for (int i = 0; i < 300; ++i) {
      std::string damaged = whole;
      damaged[random.below(whole.size())] =
          random.one_in(2) ? whole[random.below(whole.size())] : static_cast<char>(random.any());
      refused.push_back(!refusal_of(damaged).empty());
    }
    EXPECT_THAT(refused, Contains(true));
    EXPECT_THAT(refused, Contains(false));
  }
}

}  // namespace
}  // namespace jitscope::testing
