from tests.guides import follow


def test_the_guide_leads_from_a_manifest_to_the_yaml(tmp_path):
    follow("operator/grace-budget.md", tmp_path)
    assert "terminationGracePeriodSeconds: 50" in (tmp_path / "review.md").read_text(encoding="utf-8")
