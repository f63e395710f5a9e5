server:
  port: 8080
resilience4j.ratelimiter:
  configs:
    default:
      timeout-duration: 0
    slow: &slow
      limitRefreshPeriod: PT1M
  instances:
    backend:
      limitForPeriod: 7
      limitRefreshPeriod: 3s
      registerHealthIndicator: true
    reports:
      baseConfig: slow
      limit-for-period: ${REPORTS:2}
      timeoutDuration: 500
    merged:
      <<: *slow
      drainPermissionsOnResult: x
    hasty:
      limitForPeriod: 5
---
spring.config.activate.on-profile: test
resilience4j:
  ratelimiter:
    instances:
      backend:
        limitForPeriod: 1000
