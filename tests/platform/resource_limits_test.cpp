#include "platform/resource_limits.hpp"

#include <cmath>

#include "support/catch.hpp"
#include "support/files.hpp"

TEST_CASE("the tightest limit of a control group and its ancestors applies") {
  const test::TempDir root;
  CHECK(std::isinf(host::read_resource_limits(root.path()).cpu_quota));

  root.write("proc/self/cgroup", "0::/outer/inner\n");
  root.write("sys/fs/cgroup/outer/cpu.max", "150000 100000\n");
  root.write("sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/outer/inner/memory.max", "1048576\n");
  CHECK(host::read_resource_limits(root.path()).cpu_quota == 1.5);
  CHECK(host::read_resource_limits(root.path()).memory_bytes == 1048576);

  root.write("proc/self/cgroup", "3:memory:/\n2:cpu,cpuacct:/job\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "50000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  CHECK(host::read_resource_limits(root.path()).cpu_quota == 0.5);
}

TEST_CASE("the threads of one core count as one core") {
  const test::TempDir root;
  const std::vector<int> cpus = host::read_resource_limits(root.path()).cpus;
  for (const int cpu : cpus)
    root.write("sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/thread_siblings_list", "0-1023\n");
  CHECK(host::read_resource_limits(root.path()).core_count == 1);
  CHECK(host::read_resource_limits(root.path()).cpus == cpus);
}
