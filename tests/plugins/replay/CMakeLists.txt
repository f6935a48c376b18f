bench_add_test(replay SOURCES replay_test.cpp LIBRARIES workflow test_session
  DEPENDS bench-host replay workflow-record workflow-replay)
if(TARGET http)
  bench_add_test(onboarding SOURCES onboarding_test.cpp LIBRARIES http_client workflow test_session
    DEPENDS bench-host http onboarding-service workflow-replay)
endif()
