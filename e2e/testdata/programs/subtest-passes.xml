<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="0" errors="0" time="0.004876">
	<testsuite tests="2" failures="0" time="0.005000" name="example.com/gs/auth" timestamp="2026-12-25T09:39:08Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/gs/auth" name="TestSub/one_case" time="0.000000"></testcase>
		<testcase classname="example.com/gs/auth" name="TestSub" time="0.000000"></testcase>
	</testsuite>
</testsuites>