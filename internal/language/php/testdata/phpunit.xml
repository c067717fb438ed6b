<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="/testbed/tests" tests="5" assertions="4" errors="0" warnings="0" failures="2" skipped="1" time="0.015946">
    <testsuite name="SumTest" file="/testbed/tests/SumTest.php" tests="5" assertions="4" errors="0" warnings="0" failures="2" skipped="1" time="0.015946">
      <testcase name="testAdds" class="SumTest" classname="SumTest" file="/testbed/tests/SumTest.php" line="3" assertions="1" time="0.011842"/>
      <testcase name="testCarries" class="SumTest" classname="SumTest" file="/testbed/tests/SumTest.php" line="4" assertions="1" time="0.000651">
        <failure type="PHPUnit\Framework\ExpectationFailedException">SumTest::testCarries
Failed asserting that 9 is identical to 10.

/testbed/tests/SumTest.php:4</failure>
      </testcase>
      <testcase name="testLater" class="SumTest" classname="SumTest" file="/testbed/tests/SumTest.php" line="5" assertions="0" time="0.003104">
        <skipped/>
      </testcase>
      <testsuite name="SumTest::testSign" tests="2" assertions="2" errors="0" warnings="0" failures="1" skipped="0" time="0.000349">
        <testcase name="testSign with data set &quot;plus&quot;" class="SumTest" classname="SumTest" file="/testbed/tests/SumTest.php" line="7" assertions="1" time="0.000315"/>
        <testcase name="testSign with data set &quot;minus&quot;" class="SumTest" classname="SumTest" file="/testbed/tests/SumTest.php" line="7" assertions="1" time="0.000034">
          <failure type="PHPUnit\Framework\ExpectationFailedException">SumTest::testSign with data set "minus" (-1)
Failed asserting that false is true.

/testbed/tests/SumTest.php:7</failure>
        </testcase>
      </testsuite>
    </testsuite>
  </testsuite>
</testsuites>
