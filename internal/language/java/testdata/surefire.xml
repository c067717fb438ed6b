<?xml version="1.0" encoding="UTF-8" ?>
<testsuite tests="3" failures="1" name="app.SumTest" time="0.057" errors="0" skipped="1">
  <testcase classname="app.SumTest" name="adds" time="0.019"/>
  <testcase classname="app.SumTest" name="later" time="0.02">
    <skipped message="not yet"/>
  </testcase>
  <testcase classname="app.SumTest" name="carries" time="0.018">
    <failure message="no carry" type="java.lang.AssertionError">java.lang.AssertionError: no carry
	at org.junit.Assert.fail(Assert.java:89)
	at app.SumTest.carries(SumTest.java:3)
</failure>
  </testcase>
</testsuite>