from hypothesis import HealthCheck, settings

untimed = settings(deadline=None, suppress_health_check=[HealthCheck.too_slow], database=None)
settings.register_profile("steady", untimed, derandomize=True, max_examples=60)
settings.register_profile("deep", untimed, derandomize=False, max_examples=3000, print_blob=True)
settings.load_profile("steady")
