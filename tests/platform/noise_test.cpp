#include "platform/noise.hpp"

#include <map>

#include "support/catch.hpp"
#include "support/files.hpp"

TEST_CASE("a noisy setting gets a remedy, a recommended one none, and an absent one no finding") {
  const test::TempDir root;
  root.write("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave\n");
  root.write("sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never\n");
  root.write("sys/fs/cgroup/cpu.max", "50000 100000\n");
  std::map<std::string, std::string> remedies;
  for (const host::Finding& finding : host::examine_machine(root.path())) remedies[finding.subject] = finding.remedy;
  CHECK_THAT(remedies.at("frequency governor"), ContainsSubstring("--governor performance"));
  CHECK(!remedies.at("CPU quota").empty());
  CHECK(remedies.at("huge pages").empty());
  CHECK(!remedies.contains("hyper-threading"));
}
