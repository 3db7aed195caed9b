<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="2" errors="0" time="0.006658">
	<testsuite tests="2" failures="2" time="0.007000" name="example.com/gs/auth" timestamp="2026-12-25T09:39:07Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/gs/auth" name="TestSub/one_case" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestSub/one_case&#xA;--- FAIL: TestSub/one_case (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/gs/auth" name="TestSub" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestSub&#xA;--- FAIL: TestSub (0.00s)&#xA;panic: runtime error: index out of range [2] with length 2 [recovered, repanicked]&#xA;&#xA;goroutine 7 [running]:&#xA;testing.tRunner.func1.2({0x575ac0, 0x3669346500f0})&#xA;&#x9;testing/testing.go:1974 +0x232&#xA;testing.tRunner.func1()&#xA;&#x9;testing/testing.go:1977 +0x349&#xA;panic({0x575ac0?, 0x3669346500f0?})&#xA;&#x9;runtime/panic.go:860 +0x13a&#xA;example.com/gs/auth.(*Token).Secret(...)&#xA;&#x9;example.com/gs/auth/a.go:3&#xA;example.com/gs/auth.TestSub.func1(0x3669346ee488?)&#xA;&#x9;example.com/gs/auth/a_test.go:3 +0x29&#xA;testing.tRunner(0x3669346ee488, 0x594720)&#xA;&#x9;testing/testing.go:2036 +0xea&#xA;created by testing.(*T).Run in goroutine 6&#xA;&#x9;testing/testing.go:2101 +0x4c5&#xA;</failure>
		</testcase>
	</testsuite>
</testsuites>