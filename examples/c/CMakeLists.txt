cmake_minimum_required(VERSION 3.22)
project(checksum C)

find_package(BenchHost REQUIRED)
bench_add_plugin(checksum SOURCES checksum.c)
